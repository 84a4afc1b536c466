#include "lib/profile/moment.h"

#include <inttypes.h>

#include "lib/base/alloc.h"
#include "lib/profile/timestamp.h"
#include "lib/profile/weight.h"

static const char *const CLOCKS[] = {"seconds", "million-instructions", "million-bytes", "dumps"};

bool moment_parse(struct span text, struct moment *moment) {
    text = span_trim(text);
    if (span_eat(&text, SPAN("+"))) {
        moment->kind = MOMENT_GIVEN;
        return moment->has_time = timestamp_parse(text, &moment->time);
    }
    moment->kind = span_equal(text, SPAN("peak"))  ? MOMENT_PEAK
                   : span_equal(text, SPAN("end")) ? MOMENT_END
                                                   : MOMENT_NONE;
    return moment->kind != MOMENT_NONE;
}

void moment_add(struct moment *sum, const struct moment *other) {
    if (!sum->kind) {
        *sum = *other;
    } else if (other->kind) {
        sum->has_time &= other->has_time && sum->time == other->time && sum->clock == other->clock;
        sum->has_number &= other->has_number && sum->number == other->number;
        if (sum->kind != other->kind || (sum->kind == MOMENT_GIVEN && !sum->has_time))
            *sum = (struct moment){.kind = MOMENT_MIXED};
    }
}

bool moment_add_word(struct moment *moment, struct span word) {
    if (span_equal(word, SPAN("kind=held"))) {
        moment->kind = MOMENT_EVERY;
    } else if (span_equal(word, SPAN("snapshots=yes"))) {
        moment->has_snapshots = true;
    } else if (span_eat(&word, SPAN("at="))) {
        if (!moment_parse(word, moment))
            moment->kind = MOMENT_MIXED;
    } else if (span_eat(&word, SPAN("time="))) {
        moment->has_time = timestamp_parse(word, &moment->time);
    } else if (span_eat(&word, SPAN("snapshot="))) {
        moment->has_number = span_to_decimal(word, &moment->number);
    } else if (span_eat(&word, SPAN("clock="))) {
        for (size_t i = 0; i < ARRAY_SIZE(CLOCKS); i++)
            moment->clock =
                span_equal(word, span_of(CLOCKS[i])) ? (enum heap_clock)i : moment->clock;
    } else {
        return false;
    }
    return true;
}

void moment_format(const struct moment *moment, struct buffer *out) {
    static const char *const words[] = {"",      " at=peak",   " at=end",
                                        " at=+", " kind=held", " at=mixed"};
    buffer_add_string(out, words[moment->kind]);
    if (moment->has_time) {
        buffer_add_string(out, moment->kind == MOMENT_GIVEN ? "" : " time=");
        timestamp_format(out, moment->time);
    }
    if (moment->clock)
        buffer_printf(out, " clock=%s", CLOCKS[moment->clock]);
    if (moment->has_number)
        buffer_printf(out, " snapshot=%" PRIu64, moment->number);
    if (moment->kind == MOMENT_EVERY && moment->has_snapshots)
        buffer_add_string(out, " snapshots=yes");
}

void moment_add_time(struct buffer *out, enum heap_clock clock, uint64_t time) {
    static const char *const units[] = {" s", " instructions", " bytes allocated and freed",
                                        " dumps"};
    weight_t millionths = time / MICROSECOND;
    bool is_millions = clock == HEAP_MILLION_INSTRUCTIONS || clock == HEAP_MILLION_BYTES;
    weight_format_grouped(out, is_millions ? millionths * WEIGHT_ONE : millionths);
    buffer_add_string(out, units[clock]);
}

void moment_describe(const struct moment *moment, struct buffer *out) {
    if (moment->kind == MOMENT_NONE || moment->kind >= MOMENT_EVERY)
        return;
    bool has_time = moment->has_time && moment->clock != HEAP_DUMPS;
    bool is_named = moment->kind != MOMENT_GIVEN, has_more = has_time || moment->has_number;
    buffer_add_string(out, !is_named                     ? " at "
                           : moment->kind == MOMENT_PEAK ? " at the peak"
                                                         : " at the end");
    buffer_add_string(out, is_named && has_more ? " (" : "");
    if (has_time)
        moment_add_time(out, moment->clock, moment->time);
    if (moment->has_number)
        buffer_printf(out, "%ssnapshot %" PRIu64, has_time ? ", " : "", moment->number);
    buffer_add_string(out, is_named && has_more ? ")" : "");
}
