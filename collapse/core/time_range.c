#include "collapse/core/time_range.h"

#include <stdlib.h>
#include <time.h>

#include "lib/base/sort.h"

enum { DAY = 24 * 60 * 60 };

/* Takes `[YYYY-MM-DD ]HH:MM[:SS[.FRACTION]][Z|+HH:MM]`, where a `T` may stand for the blank. */
static bool parse_time_of_day(const char *text, struct time_bound *bound) {
    struct tm fields = {.tm_isdst = -1};
    const char *rest = strptime(text, "%Y-%m-%d", &fields);
    bound->kind = rest ? BOUND_DATE : BOUND_TIME_OF_DAY;
    if (!(rest = strptime(rest ? rest + (*rest == 'T') : text, " %H:%M", &fields)))
        return false;
    struct span seconds = {rest + 1, *rest == ':' ? strspn(rest + 1, "0123456789.") : 0};
    uint64_t into_minute = 0;
    if (seconds.size && (!timestamp_parse(seconds, &into_minute) || into_minute / SECOND > 60))
        return false;
    rest = seconds.size ? span_end(seconds) : rest;
    bound->is_local = !*rest;
    if (*rest && (!(rest = strptime(rest, "%z", &fields)) || *rest))
        return false;
    int64_t zone = fields.tm_gmtoff;
    int64_t minute = bound->kind == BOUND_TIME_OF_DAY
                         ? (fields.tm_hour * 3600 + fields.tm_min * 60 - zone + 2 * DAY) % DAY
                     : bound->is_local ? mktime(&fields)
                                       : timegm(&fields) - zone;
    bound->time = (uint64_t)minute * SECOND + into_minute;
    return minute >= 0 && minute < INT64_MAX / SECOND;
}

static bool parse_bound(struct span text, struct time_bound *bound) {
    text = span_trim(text);
    if (!text.size)
        return true;
    if (!span_find(text, ':')) {
        bound->kind = span_eat(&text, SPAN("+")) ? BOUND_RELATIVE : BOUND_TIMESTAMP;
        return timestamp_parse(text, &bound->time);
    }
    char *copy = xstrndup(text.data, text.size);
    bool valid = parse_time_of_day(copy, bound);
    free(copy);
    return valid;
}

static struct error *parse_range(struct time_range *range, const char *text) {
    *range = (struct time_range){.end.time = UINT64_MAX};
    struct span end = span_of(text), start = span_cut(&end, ',');
    if (!*text || !parse_bound(start, &range->start) || !parse_bound(end, &range->end))
        return error_create("--time takes A,B as timestamps in seconds, +A,+B as seconds from the "
                            "first sample, or times of day such as 14:03:05.2; not '%s'",
                            text);
    /* Times of day may go past midnight. */
    if (range->start.kind == range->end.kind && range->start.kind != BOUND_TIME_OF_DAY &&
        range->start.time > range->end.time)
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

bool time_ranges_need_date(const struct time_ranges *ranges) {
    for (size_t i = 0; i < ranges->given.count; i++)
        if (MAX(ranges->given.items[i].start.kind, ranges->given.items[i].end.kind) >=
            BOUND_TIME_OF_DAY)
            return true;
    return false;
}

bool time_ranges_reach_before(const struct time_ranges *ranges, uint64_t time) {
    for (size_t i = 0; i < ranges->given.count; i++) {
        const struct time_range *range = &ranges->given.items[i];
        if ((range->start.kind == BOUND_TIMESTAMP && range->start.time < time) ||
            (range->end.kind == BOUND_TIMESTAMP && range->end.time < time))
            return true;
    }
    return false;
}

/* The moment with that time of day that is nearest to NEAR. Both count from 1970. */
static uint64_t nearest_date(struct time_bound bound, uint64_t near) {
    uint64_t best = 0, best_distance = UINT64_MAX;
    for (int day = -1; day <= 1; day++) {
        struct tm fields;
        (bound.is_local ? localtime_r : gmtime_r)(&(time_t){(time_t)(near / SECOND)}, &fields);
        fields.tm_mday += day;
        fields.tm_hour = (int)(bound.time / SECOND / 3600);
        fields.tm_min = (int)(bound.time / SECOND / 60 % 60);
        fields.tm_sec = (int)(bound.time / SECOND % 60);
        fields.tm_isdst = -1;
        uint64_t date =
            (uint64_t)(bound.is_local ? mktime : timegm)(&fields) * SECOND + bound.time % SECOND;
        uint64_t distance = date > near ? date - near : near - date;
        best = distance < best_distance ? date : best;
        best_distance = MIN(best_distance, distance);
    }
    return best;
}

static uint64_t timestamp_of(struct time_bound bound, uint64_t first_time, uint64_t first_date) {
    uint64_t after_first = bound.time, time;
    if (bound.kind == BOUND_OPEN || bound.kind == BOUND_TIMESTAMP)
        return bound.time;
    if (bound.kind != BOUND_RELATIVE) {
        uint64_t date = bound.kind == BOUND_DATE ? bound.time : nearest_date(bound, first_date);
        if (date < first_date)
            return first_time - MIN(first_date - date, first_time);
        after_first = date - first_date;
    }
    return __builtin_add_overflow(after_first, first_time, &time) ? UINT64_MAX : time;
}

void time_ranges_anchor(struct time_ranges *ranges, uint64_t first_time, uint64_t first_date) {
    struct interval *list = VECTOR_RESERVE(ranges->intervals, ranges->given.count);
    for (size_t i = 0; i < ranges->given.count; i++) {
        const struct time_range *range = &ranges->given.items[i];
        /* Samples of different CPUs can be slightly out of order, and +0 must not lose them. */
        bool from_first = range->start.kind == BOUND_RELATIVE && !range->start.time;
        list[i].start = from_first ? 0 : timestamp_of(range->start, first_time, first_date);
        list[i].end = timestamp_of(range->end, first_time, first_date);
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
