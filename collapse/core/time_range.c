#include "collapse/core/time_range.h"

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

struct error *time_range_parse(struct time_range *range, const char *text) {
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

static uint64_t absolute(struct time_bound bound, uint64_t first_time) {
    uint64_t time = bound.time;
    if (bound.relative && __builtin_add_overflow(time, first_time, &time))
        return UINT64_MAX;
    return time;
}

bool time_range_holds(const struct time_range *range, uint64_t first_time, uint64_t time) {
    /* Samples of different CPUs can be slightly out of order, and +0 must not lose them. */
    bool from_first = range->start.relative && !range->start.time;
    return (from_first || time >= absolute(range->start, first_time)) &&
           time <= absolute(range->end, first_time);
}

void time_range_clip(const struct time_range *range, uint64_t first_time, uint64_t *start,
                     uint64_t *end) {
    uint64_t from = MAX(*start, absolute(range->start, first_time));
    uint64_t to = MIN(*end, absolute(range->end, first_time));
    if (from <= to) {
        *start = from;
        *end = to;
    }
}
