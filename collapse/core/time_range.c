#include "collapse/core/time_range.h"

#include <stdlib.h>

#include "lib/base/sort.h"

bool time_parse(struct span text, uint64_t *time) {
    static const uint32_t scales[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                      10000,      1000,      100,      10,      1};
    struct span whole = span_cut(&text, '.');
    uint64_t seconds = 0, fraction = 0;
    return (whole.size ? span_to_decimal(whole, &seconds) : text.size > 0) &&
           text.size < ARRAY_SIZE(scales) && (!text.size || span_to_decimal(text, &fraction)) &&
           !__builtin_mul_overflow(seconds, scales[0], time) &&
           !__builtin_add_overflow(*time, fraction * scales[text.size], time);
}

static bool parse_bound(struct span text, struct time_bound *bound) {
    if (!text.size)
        return true;
    bound->relative = span_eat(&text, SPAN("+"));
    return time_parse(text, &bound->time);
}

static struct error *parse_range(struct time_range *range, const char *text) {
    *range = (struct time_range){.end.time = UINT64_MAX};
    struct span end = span_of(text), start = span_cut(&end, ',');
    if (!*text || !parse_bound(start, &range->start) || !parse_bound(end, &range->end))
        return error_create("--time takes A,B as timestamps in seconds, or +A,+B as seconds from "
                            "the first sample; not '%s'",
                            text);
    if (range->start.relative == range->end.relative && range->start.time > range->end.time)
        return error_create("--time %s ends before it starts", text);
    return NULL;
}

struct error *time_ranges_parse(struct time_ranges *ranges, const string_list *texts) {
    for (size_t i = 0; i < texts->count; i++)
        TRY(parse_range(VECTOR_PUSH(ranges->given), texts->items[i]));
    return NULL;
}

void time_ranges_deinit(struct time_ranges *ranges) {
    free(ranges->given.items);
    free(ranges->intervals.items);
}

static uint64_t absolute(struct time_bound bound, uint64_t first_time) {
    uint64_t time = bound.time;
    if (bound.relative && __builtin_add_overflow(time, first_time, &time))
        return UINT64_MAX;
    return time;
}

void time_ranges_anchor(struct time_ranges *ranges, uint64_t first_time) {
    struct interval *list = VECTOR_RESERVE(ranges->intervals, ranges->given.count);
    for (size_t i = 0; i < ranges->given.count; i++) {
        const struct time_range *range = &ranges->given.items[i];
        /* Samples of different CPUs can be slightly out of order, and +0 must not lose them. */
        bool from_first = range->start.relative && !range->start.time;
        list[i] = (struct interval){.start = from_first ? 0 : absolute(range->start, first_time),
                                    .end = absolute(range->end, first_time)};
    }
    sort_by_key(list, ranges->given.count, sizeof *list);
    size_t count = 0;
    for (size_t i = 0; i < ranges->given.count; i++) {
        if (count && list[i].start <= list[count - 1].end)
            list[count - 1].end = MAX(list[count - 1].end, list[i].end);
        else if (list[i].start <= list[i].end)
            list[count++] = list[i];
    }
    ranges->intervals.count = count;
}

bool time_ranges_first_part(const struct time_ranges *ranges, struct interval within,
                            struct interval *part) {
    for (size_t i = 0; i < ranges->intervals.count; i++) {
        part->start = MAX(within.start, ranges->intervals.items[i].start);
        part->end = MIN(within.end, ranges->intervals.items[i].end);
        if (part->start <= part->end)
            return true;
    }
    return false;
}
