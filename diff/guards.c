#include "diff/guards.h"

#include <stdlib.h>

#include "lib/profile/pattern.h"

/* A user's filter leaves both sides short of their headers, so one that alone is short is cut. */
void guard_against_cuts(const struct comparison *comparison, struct messages *messages) {
    const struct header *headers = comparison->headers;
    for (int column = BEFORE; column >= AFTER; column--) {
        const struct header *header = &headers[column];
        if (header->may_end_early)
            messages_warn(messages, "%s: the last line has no newline, so the file may be cut off",
                          comparison->paths[column]);
        if (header->shortfall && !headers[!column].shortfall)
            messages_warn(
                messages,
                "%s: the counts are %.1f%% of the header's total, so the file may be cut off; if "
                "it was filtered, drop the header or filter the recording with fold",
                comparison->paths[column],
                weight_percent(header->total - header->shortfall, header->total));
    }
}

/* Appends what an event measures. Of perf's modifiers, only a limit to one space changes that. */
static void add_measure(struct buffer *out, struct span event) {
    const char *mark = span_end(event);
    while (mark > event.data && span_find(SPAN("ukhIGHpPSDWeb"), mark[-1]))
        mark--;
    bool has_modifiers = mark > event.data && (mark[-1] == ':' || mark[-1] == '/');
    struct span name = has_modifiers ? span_between(event.data, mark - 1) : event;
    struct span modifiers = span_skip(event, name.size), terms = name;
    struct span bare = span_cut(&terms, '/');
    if (span_starts(terms, SPAN("freq=")) || span_starts(terms, SPAN("period=")))
        name = bare;
    buffer_add(out, span_equal(name, SPAN("task-clock")) ? SPAN("cpu-clock") : name);
    if (!span_find(modifiers, 'u') != !span_find(modifiers, 'k'))
        buffer_add_string(out, span_find(modifiers, 'u') ? ":u" : ":k");
}

static struct error *check_events(const struct comparison *comparison) {
    const struct header *before = &comparison->headers[BEFORE],
                        *after = &comparison->headers[AFTER];
    if (!before->event || !after->event || (header_is_off_cpu(before) && header_is_off_cpu(after)))
        return NULL;
    struct names measures[COLUMNS] = {0};
    struct buffer measure = {0};
    bool are_alike = true;
    for (int column = AFTER; column <= BEFORE; column++) {
        for (struct span rest = span_of(comparison->headers[column].event); rest.size;) {
            measure.size = 0;
            add_measure(&measure, span_cut(&rest, '+'));
            names_intern(&measures[column], buffer_span(&measure));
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
    struct header *headers = comparison->headers;
    TRY(check_events(comparison));
    if (!headers[BEFORE].unit == !headers[AFTER].unit)
        return NULL;
    enum column known = headers[BEFORE].unit ? BEFORE : AFTER;
    /* Counts that are all multiples of one sampling period are surely in one unit. */
    if (comparison->divisors[BEFORE] != comparison->divisors[AFTER] ||
        (comparison->divisors[known] <= WEIGHT_ONE && !header_counts_samples(&headers[known])))
        return error_create("%s is in %s, but %s does not tell its unit, so their totals cannot "
                            "be compared; make both with fold --header",
                            comparison->paths[known], headers[known].unit,
                            comparison->paths[!known]);
    TRY(header_add_unit(&headers[!known], span_of(headers[known].unit)));
    return header_add_unit(&comparison->common, span_of(headers[known].unit));
}

static bool has_match(const struct profile *profile, enum column column, const bool *matches) {
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.items[i];
        for (uint32_t at = 0; stack->weights[column] && at < stack->depth; at++)
            if (matches[stack->frames[at]])
                return true;
    }
    return false;
}

struct error *guard_focus(const struct comparison *comparison, const string_list *focus) {
    const struct profile *profile = &comparison->profile;
    struct error *error = NULL;
    for (size_t i = 0; i < focus->count && !error; i++) {
        bool *matches;
        error = pattern_match("--focus", &(string_list){.items = &focus->items[i], .count = 1},
                              &profile->names, NULL, &matches);
        if (!error && !has_match(profile, AFTER, matches))
            error = has_match(profile, BEFORE, matches)
                        ? error_create("--focus '%s' matches nothing in %s, so it guards nothing; "
                                       "if the function was renamed add --rename OLD=NEW, and if "
                                       "it is gone or inlined focus on its caller",
                                       focus->items[i], comparison->paths[AFTER])
                        : error_create("--focus '%s' matches nothing on either side, so it guards "
                                       "nothing; foldtop lists the names",
                                       focus->items[i]);
        free(matches);
    }
    return error;
}
