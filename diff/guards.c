#include "diff/guards.h"

#include <stdlib.h>

#include "lib/frames/nearest_names.h"
#include "lib/frames/pattern.h"

/* A user's filter leaves both sides short of their headers, so one that alone is short is cut. */
void guard_against_cuts(const struct comparison *comparison, struct messages *messages) {
    for (enum side side = SIDES; side--;) {
        const struct measure *measure = profile_measure(&comparison->profile, side);
        if (measure->may_end_early)
            messages_warn(messages, "%s: the last line has no newline, so the file may be cut off",
                          comparison->paths[side]);
        if (measure->shortfall && !profile_measure(&comparison->profile, !side)->shortfall)
            messages_warn(
                messages,
                "%s: the counts are %.1f%% of the header's total, so the file may be cut off; if "
                "it was filtered, drop the header or filter the recording with fold",
                comparison->paths[side],
                weight_percent(measure->total - measure->shortfall, measure->total));
    }
}

/* Appends what an event measures. The two clocks measure the same. */
static void add_measure(struct buffer *out, struct span event) {
    struct buffer shown = {0};
    event_format(&shown, event);
    struct span rest = buffer_span(&shown);
    buffer_add_string(out, span_eat(&rest, SPAN("task-clock")) ? "cpu-clock" : "");
    buffer_add(out, rest);
    buffer_deinit(&shown);
}

static struct error *check_events(const struct comparison *comparison) {
    const struct measure *before = profile_measure(&comparison->profile, BEFORE),
                         *after = profile_measure(&comparison->profile, AFTER);
    if (!before->event || !after->event ||
        (measure_kind(before) == MEASURE_WAITING && measure_kind(after) == MEASURE_WAITING))
        return NULL;
    struct names measures[SIDES] = {0};
    struct buffer measure = {0};
    bool are_alike = true;
    for (size_t side = 0; side < SIDES; side++) {
        for (struct span rest = span_of(profile_measure(&comparison->profile, side)->event);
             rest.size;) {
            measure.size = 0;
            add_measure(&measure, span_cut(&rest, '+'));
            names_intern(&measures[side], buffer_span(&measure));
            are_alike &= names_find(&measures[AFTER], buffer_span(&measure)) != NO_ID;
        }
    }
    are_alike &= names_count(&measures[BEFORE]) == names_count(&measures[AFTER]);
    names_deinit(&measures[BEFORE]);
    names_deinit(&measures[AFTER]);
    buffer_deinit(&measure);
    if (are_alike)
        return NULL;
    return error_create("%s measures %s and %s measures %s, so their totals cannot be compared; "
                        "record and fold both the same way",
                        comparison->paths[BEFORE], before->event, comparison->paths[AFTER],
                        after->event);
}

struct error *guard_units(struct comparison *comparison) {
    struct column *sides = comparison->profile.columns.items;
    TRY(check_events(comparison));
    if (!sides[BEFORE].measure.unit == !sides[AFTER].measure.unit)
        return NULL;
    enum side known = sides[BEFORE].measure.unit ? BEFORE : AFTER;
    const struct measure *measure = &sides[known].measure;
    /* Counts that are all multiples of one sampling period are surely in one unit. */
    if (comparison->divisors[BEFORE] != comparison->divisors[AFTER] ||
        (comparison->divisors[known] <= WEIGHT_ONE && !measure_counts_samples(measure)))
        return error_create("%s is in %s, but %s does not tell its unit, so their totals cannot "
                            "be compared; make both with fold --header",
                            comparison->paths[known], measure->unit, comparison->paths[!known]);
    TRY(measure_add_unit(&sides[!known].measure, span_of(measure->unit)));
    return measure_add_unit(&comparison->common, span_of(measure->unit));
}

static struct error *refuse_unknown_focus(const char *pattern, const struct frame_table *frames) {
    struct buffer nearest = {0};
    nearest_names_add(&nearest, pattern, frames);
    struct error *error =
        error_create("--focus '%s' matches nothing on either side, so it guards nothing%s", pattern,
                     nearest.size ? buffer_string(&nearest) : "; foldtop lists the names");
    buffer_deinit(&nearest);
    return error;
}

struct error *guard_focus(const struct comparison *comparison, const string_list *focus) {
    const struct profile *profile = &comparison->profile;
    struct error *error = NULL;
    for (size_t i = 0; i < focus->count && !error; i++) {
        bool *matches;
        error = pattern_match("--focus", &(string_list){.items = &focus->items[i], .count = 1},
                              &profile->frames, NULL, &matches);
        if (!error && !profile_weighs_any(profile, AFTER, matches))
            error = profile_weighs_any(profile, BEFORE, matches)
                        ? error_create("--focus '%s' matches nothing in %s, so it guards nothing; "
                                       "if the function was renamed add --rename OLD=NEW, and if "
                                       "it is gone or inlined focus on its caller",
                                       focus->items[i], comparison->paths[AFTER])
                        : refuse_unknown_focus(focus->items[i], &profile->frames);
        free(matches);
    }
    return error;
}
