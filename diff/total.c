#include "diff/total.h"

#include <math.h>

#include "diff/amounts.h"
#include "diff/noise.h"

/* How many frames of a long path people see at its start and at its end. */
enum { PATH_START = 2, PATH_END = 6 };

static double total_growth(const struct comparison *comparison) {
    return weight_to_double(comparison_growth(comparison));
}

static void warn_of_limits(struct table *table, const struct comparison *comparison,
                           const struct total_noise *noise, double percent, bool failed) {
    double before = weight_to_double(profile_total(&comparison->profile, BEFORE));
    if (!comparison->common.unit)
        table_warn(table,
                   "the unit is unknown, so both sides are taken to have the same one and %s; "
                   "fold with --header.",
                   noise->sample_weight > 0 ? "the number of samples is a guess"
                                            : "the threshold alone decided");
    if (before == 0)
        table_warn(table, "the baseline has nothing of what is guarded; if that was renamed, add "
                          "--rename OLD=NEW.");
    else if (!failed && 100 * noise->allowance / before > fmax(2 * percent, 5))
        table_warn(table,
                   "with so few samples, only growth of over %.0f%% can fail; record for longer "
                   "or at a higher rate.",
                   100 * noise->allowance / before);
}

bool total_check(struct table *table, const struct comparison *comparison, double percent,
                 bool is_focused) {
    struct total_noise noise = noise_of_totals(comparison);
    double before = weight_to_double(profile_total(&comparison->profile, BEFORE));
    double growth = total_growth(comparison),
           change = before > 0 ? 100 * growth / before : INFINITY;
    bool is_over = change > percent * (1 + 1e-12), failed = is_over && growth > noise.allowance;
    struct buffer text = {0};
    buffer_printf(&text, "%s: the total%s ", failed ? "FAILED" : "Passed",
                  is_focused ? " under --focus" : "");
    if (before == 0)
        buffer_add_string(&text, "grew from nothing");
    else if (growth == 0)
        buffer_add_string(&text, "did not change");
    else
        buffer_printf(&text, "%s by %.*f%%", growth > 0 ? "grew" : "fell",
                      fabs(change - percent) < 0.1 || fabs(change) < 0.1 ? 3 : 1, fabs(change));
    if (is_over && !failed)
        buffer_add_string(&text, ", but sampling noise explains it");
    else if (growth > 0 && before > 0)
        buffer_printf(&text, ", which is %s the limit of %g%%", failed ? "over" : "within",
                      percent);
    if (failed && noise.allowance == 0 && comparison->common.unit)
        buffer_add_string(&text, "; these weights get no allowance for sampling noise");
    table_summarise(table, "%s.", buffer_string(&text));
    buffer_deinit(&text);
    warn_of_limits(table, comparison, &noise, percent, failed);
    table_add_number_fact(table, "limit_percent", percent, 2);
    if (before > 0) {
        table_add_number_fact(table, "change_percent", change, 2);
        table_add_number_fact(table, "noise_percent", 100 * noise.allowance / before, 2);
    }
    return failed;
}

void total_format_change(struct buffer *out, const struct comparison *comparison) {
    double before = weight_to_double(profile_total(&comparison->profile, BEFORE));
    amount_format(out, amount_unit_of(comparison), total_growth(comparison), true);
    if (before > 0)
        buffer_printf(out, " (%+.1f%%)", 100 * total_growth(comparison) / before);
}

void total_format_path(struct buffer *out, const struct functions *functions,
                       const struct culprit *culprit, bool for_people) {
    const uint32_t *path = culprit->path.items;
    size_t count = culprit->path.count, end = count;
    /* The code that entered the kernel tells more than the kernel's own path. */
    while (end && functions->list.items[path[end - 1]].space == IN_KERNEL)
        end--;
    end = end > PATH_START ? end : count;
    bool is_whole = !for_people || count <= PATH_START + PATH_END + 1, was_shown = true;
    for (size_t at = 0; at < count; at++) {
        bool is_shown =
            is_whole || at < PATH_START || (at < end && at + PATH_END >= end) || at + 1 == count;
        if (is_shown || was_shown) {
            buffer_add_string(out, at ? ";" : "");
            buffer_add(out, is_shown ? functions->list.items[path[at]].name : SPAN("..."));
        }
        was_shown = is_shown;
    }
}

void total_name_culprits(struct table *table, const struct study *study,
                         const struct culprits *culprits) {
    const struct comparison *comparison = study->comparison;
    const struct functions *functions = &study->functions;
    if (!culprits->count)
        table_summarise(table, "No one function explains the growth; it is spread over many.");
    table->first_sentence_with_names = table->summary.count;
    struct buffer text = {0};
    for (const struct culprit *culprit = culprits->items;
         culprit < culprits->items + culprits->count; culprit++, text.size = 0) {
        double part = 100 * culprit->growth / culprits->growth;
        buffer_add(&text, culprit->function->name);
        buffer_add(&text, SPAN(" grew by "));
        amount_format(&text, amount_unit_of(comparison), culprit->growth, false);
        buffer_add_string(&text, culprit->replaces   ? " beyond what it replaced"
                                 : culprit->overlaps ? " outside the other culprits"
                                                     : "");
        if (culprits->are_against_rest)
            buffer_add_string(&text, " a run, against the rest of the program");
        else
            buffer_printf(&text, " (%.0f%% of the total's growth%s)", part,
                          part >= 100.5 ? ", as others shrank" : "");
        buffer_add_string(&text,
                          culprit->has_more_paths ? ", on several paths, most on " : ", on ");
        total_format_path(&text, functions, culprit, true);
        table_summarise(table, "Culprit %s", buffer_string(&text));
    }
    buffer_deinit(&text);
}
