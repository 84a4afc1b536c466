#include "flame/chart/interval.h"

#include <stdlib.h>

#include "lib/base/sort.h"
#include "lib/profile/timestamp.h"

enum { PROBES = 2000, MOST_THREADS = 64, SHORTEST_PERIOD = 10 * MICROSECOND };

/* A place in a lane. */
struct probe {
    const struct segment *segment;
    size_t following;
};

typedef VECTOR(struct probe) probe_list;

/* Takes places from all over the chart, at uneven steps so that no rhythm of the input hides. */
static probe_list choose_probes(const lane_list *lanes) {
    size_t total = 0, at = 0;
    for (size_t i = 0; i < lanes->count; i++)
        total += lanes->items[i].segments.count - 1;
    probe_list probes = {0};
    for (size_t i = 0; i < lanes->count; i++) {
        size_t last = lanes->items[i].segments.count - 1;
        for (; at < last; at += 1 + hash_bytes(&at, sizeof at) % (2 * total / PROBES + 1))
            *VECTOR_PUSH(probes) = (struct probe){.segment = &lanes->items[i].segments.items[at],
                                                  .following = last - at};
        at -= last;
    }
    return probes;
}

/* The quartiles of the times from a sample to the LAGth after it. False if there are too few. */
static bool find_quartiles(const probe_list *probes, size_t lag, uint64_t quartiles[3]) {
    uint64_t *gaps = xcalloc(probes->count + 1, sizeof *gaps);
    size_t count = 0;
    for (size_t i = 0; i < probes->count; i++) {
        const struct probe *probe = &probes->items[i];
        if (probe->following >= lag && probe->segment[lag].start > probe->segment->start)
            gaps[count++] = probe->segment[lag].start - probe->segment->start;
    }
    sort_by_key(gaps, count, sizeof *gaps);
    for (size_t i = 0; i < 3; i++)
        quartiles[i] = gaps[count ? (count - 1) * (i + 1) / 4 : 0];
    free(gaps);
    return count && (lag == 1 || count >= 8 * lag);
}

/*
 * The samples of a clock weigh its period in nanoseconds. Returns that weight, if the times
 * agree that it is one.
 */
static uint64_t period_of_clock(const probe_list *probes) {
    weight_t weight = probes->items[probes->count / 2].segment->weight;
    if (weight < weight_of(SHORTEST_PERIOD) || weight > weight_of(SECOND))
        return 0;
    uint64_t period = (uint64_t)(weight / WEIGHT_ONE), slack = period / 20;
    size_t agreeing = 0;
    for (size_t i = 0; i < probes->count; i++) {
        const struct probe *probe = &probes->items[i];
        if (probe->segment->weight != weight)
            continue;
        size_t lag = 1, last = MIN(probe->following, MOST_THREADS);
        while (lag < last && probe->segment[lag].start - probe->segment->start < period - slack)
            lag++;
        uint64_t gap = probe->segment[lag].start - probe->segment->start;
        agreeing += gap >= period - slack && gap <= period + slack;
    }
    return agreeing * 5 >= probes->count ? period : 0;
}

/* Where N busy threads share a lane, it is every Nth sample that comes at an even pace. */
static uint64_t usual_gap(const probe_list *probes) {
    uint64_t quartiles[3];
    for (size_t lag = 1; lag <= MOST_THREADS && find_quartiles(probes, lag, quartiles); lag++)
        if ((quartiles[2] - quartiles[0]) / lag <= quartiles[1] / lag / lag / 10)
            return quartiles[1];
    /* The longer gaps are those in which the thread did not run. */
    return find_quartiles(probes, 1, quartiles) ? quartiles[0] : 0;
}

uint64_t interval_of_samples(const lane_list *lanes) {
    probe_list probes = choose_probes(lanes);
    uint64_t interval = probes.count ? period_of_clock(&probes) : 0;
    interval = interval ? interval : usual_gap(&probes);
    free(probes.items);
    return interval ? interval : MICROSECOND;
}

/* Slices have round times, at which a thread is on several stacks. */
uint64_t interval_of_slices(const lane_list *lanes) {
    enum { SHORTEST_SLICE = 100 * MICROSECOND };
    uint64_t step = 0;
    bool has_ties = false;
    for (size_t i = 0; i < lanes->count; i++) {
        const struct segment *segments = lanes->items[i].segments.items;
        for (size_t at = 0; at < lanes->items[i].segments.count; at++) {
            has_ties |= at && segments[at].start == segments[at - 1].start;
            if (!step || segments[at].start % step)
                step = (uint64_t)weight_gcd(step, segments[at].start);
            if (step && step < SHORTEST_SLICE)
                return 0;
        }
    }
    return has_ties ? step : 0;
}
