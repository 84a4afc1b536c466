#include "flame/model/curve.h"

#include <stdlib.h>

#include "flame/model/allocator.h"

enum {
    MOST_CELLS = 512,
    /* A rise of less than this part of the peak, and back within one cell, is under a pixel. */
    LEAST_SPIKE = 256,
};

static struct curve_point find_peak(const struct runs *runs) {
    struct curve_point peak = {0};
    weight_t total = 0;
    for (size_t i = 0; i < runs->count; i++)
        if ((total += runs->items[i].value.weight) > peak.total)
            peak = (struct curve_point){.time = runs->items[i].time, .end = i + 1, .total = total};
    return peak;
}

static struct curve_point find_moment(const struct runs *runs, uint64_t time) {
    struct curve_point point = {.time = time};
    for (; point.end < runs->count && runs->items[point.end].time <= time; point.end++)
        point.total += runs->items[point.end].value.weight;
    return point;
}

/* Puts a point in its place, unless it is there already, and returns that. */
static size_t insert(struct curve *curve, struct curve_point point) {
    size_t at = curve->points.count;
    for (; at; at--) {
        const struct curve_point *before = &curve->points.items[at - 1];
        if (before->end == point.end && before->time == point.time)
            return at - 1;
        if (before->end <= point.end && before->time <= point.time)
            break;
    }
    *VECTOR_PUSH(curve->points) = point;
    struct curve_point *place = &curve->points.items[at];
    memmove(place + 1, place, (curve->points.count - 1 - at) * sizeof *place);
    *place = point;
    return at;
}

/* A cell is a power of two long, as the loader's slices are, so that it ends where one does. */
static void add_cells(struct curve *curve, const struct runs *runs, weight_t least_spike) {
    unsigned shift = 0;
    while (VECTOR_LAST(*runs).time >> shift >= MOST_CELLS)
        shift++;
    struct curve_point now = {0};
    if (!curve->has_snapshots)
        insert(curve, now);
    while (now.end < runs->count) {
        uint64_t cell = runs->items[now.end].time >> shift;
        weight_t before = now.total;
        struct curve_point highest = {0};
        for (; now.end < runs->count && runs->items[now.end].time >> shift == cell;) {
            now.time = runs->items[now.end].time;
            now.total += runs->items[now.end++].value.weight;
            if (now.total > highest.total)
                highest = now;
        }
        highest.is_passing = !curve->has_snapshots;
        if (highest.total > MAX(before, now.total) + least_spike)
            insert(curve, highest);
        insert(curve, now);
    }
}

struct holding {
    weight_t now;
    weight_t most;
    weight_t sum; /* Over the points. */
};

/* By frame: what it holds as an allocator. */
static struct holding *find_holdings(const struct curve *curve, const struct profile *profile,
                                     const uint32_t *allocators) {
    struct holding *holdings = xcalloc(frame_count(&profile->frames), sizeof *holdings);
    const struct run *runs = profile->runs.items;
    for (size_t point = 0, first = 0; point < curve->points.count; point++) {
        size_t end = curve->points.items[point].end;
        for (size_t i = first; i < end; i++) {
            struct holding *holding = &holdings[allocators[runs[i].stack]];
            holding->now += runs[i].value.weight;
            holding->sum += runs[i].value.weight * (weight_t)(curve->points.count - point);
        }
        for (; first < end; first++) {
            struct holding *holding = &holdings[allocators[runs[first].stack]];
            holding->most = MAX(holding->most, holding->now);
        }
    }
    return holdings;
}

static double steadiness(const struct holding *holding) {
    return (double)holding->sum / (double)holding->most;
}

/* Those that ever held the most get bands. The steady ones lie lowest, so a burst bends none. */
static void choose_bands(struct curve *curve, struct holding *holdings, uint32_t count) {
    double ranks[NAMED_BANDS];
    for (;;) {
        uint32_t best = 0;
        for (uint32_t id = 1; id < count; id++)
            best = holdings[id].most > holdings[best].most ? id : best;
        if (!holdings[best].most)
            return;
        size_t at = curve->band_count++;
        if (at == NAMED_BANDS) {
            curve->allocators[at] = NO_ID;
            return;
        }
        for (; at && ranks[at - 1] < steadiness(&holdings[best]); at--) {
            curve->allocators[at] = curve->allocators[at - 1];
            ranks[at] = ranks[at - 1];
        }
        ranks[at] = steadiness(&holdings[best]);
        curve->allocators[at] = best;
        holdings[best].most = 0;
    }
}

static void fill_bands(struct curve *curve, const struct profile *profile, bool is_reversed) {
    uint32_t *allocators = allocators_find(profile, is_reversed);
    struct holding *holdings = find_holdings(curve, profile, allocators);
    choose_bands(curve, holdings, frame_count(&profile->frames));
    curve->band_of = xcalloc(profile->stacks.count, sizeof *curve->band_of);
    for (size_t id = 0; id < profile->stacks.count; id++)
        for (uint8_t *band = &curve->band_of[id];
             *band + 1U < curve->band_count && curve->allocators[*band] != allocators[id];)
            ++*band;
    weight_t bands[MOST_BANDS] = {0};
    const struct run *runs = profile->runs.items;
    for (size_t point = 0, i = 0; point < curve->points.count; point++) {
        for (; i < curve->points.items[point].end; i++)
            bands[curve->band_of[runs[i].stack]] += runs[i].value.weight;
        memcpy(curve->points.items[point].bands, bands, sizeof bands);
    }
    free(holdings);
    free(allocators);
}

static void set_column(struct profile *profile, const struct curve_point *point,
                       enum moment_kind kind) {
    struct column *column = &profile->columns.items[MAIN_COLUMN];
    struct moment *moment = &column->measure.moment;
    /* A filter can move the peak away from the snapshot that the loader found. */
    moment->has_number &= moment->time == point->time;
    moment->time = point->time;
    moment->kind = kind;
    memset(column->values.items, 0, column->values.count * sizeof *column->values.items);
    for (size_t i = 0; i < point->end; i++)
        column->values.items[profile->runs.items[i].stack].weight +=
            profile->runs.items[i].value.weight;
    column->sum = (struct value){.weight = point->total};
    column->measure.total = point->total;
}

void curve_init(struct curve *curve, struct profile *profile, enum moment_kind at,
                bool is_reversed) {
    const struct moment *moment = &profile_measure(profile, MAIN_COLUMN)->moment;
    const struct runs *runs = &profile->runs;
    *curve = (struct curve){.clock = moment->clock, .has_snapshots = moment->has_snapshots};
    struct curve_point peak = find_peak(runs);
    struct curve_point shown = at > MOMENT_PEAK ? find_moment(runs, moment->time) : peak;
    add_cells(curve, runs, peak.total / LEAST_SPIKE);
    insert(curve, shown);
    curve->peak = insert(curve, peak);
    curve->shown = insert(curve, shown);
    curve->span = MAX(VECTOR_LAST(curve->points).time, 1);
    fill_bands(curve, profile, is_reversed);
    set_column(profile, &shown, at ? at : MOMENT_PEAK);
}

void curve_deinit(struct curve *curve) {
    free(curve->points.items);
    free(curve->band_of);
}

bool curve_is_summit(const struct curve *curve, size_t point) {
    const struct curve_point *at = &curve->points.items[point];
    return (!point || at[-1].total <= at->total) &&
           (point + 1 == curve->points.count || at[1].total < at->total);
}

weight_t curve_height(const struct curve_point *point, size_t band) {
    weight_t sum = 0;
    for (size_t i = 0; i <= band; i++)
        sum += point->bands[i];
    return sum;
}
