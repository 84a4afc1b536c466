#include "diff/explain.h"

#include <math.h>
#include <stdlib.h>

#include "diff/amounts.h"
#include "diff/culprits.h"
#include "diff/moves.h"
#include "diff/noise.h"
#include "diff/total.h"

enum { MOST_MOVES = 3 };

struct explainer {
    const struct study *study;
    const char *input_words;
    struct amount_unit unit;
    move_list moves;
    finding_list findings;
};

static const struct function *function_at(const struct explainer *explainer, uint32_t id) {
    return &explainer->study->functions.list.items[id];
}

/* FUNCTION may be NULL. The share is of the baseline's total, or else of AFTER's. */
static struct finding *start(struct explainer *explainer, const char *kind,
                             const struct function *function, double amount) {
    const struct comparison *comparison = explainer->study->comparison;
    struct finding *finding = findings_add(&explainer->findings, kind);
    finding->weight = (weight_t)round(amount * 1000) * (WEIGHT_ONE / 1000);
    finding->share = weight_percent(
        finding->weight,
        comparison_total(comparison, comparison_total(comparison, BEFORE) ? BEFORE : AFTER));
    buffer_add_string(&finding->next, "difffold --sort self");
    if (function) {
        buffer_add(&finding->function, function->name);
        finding_add_name(&finding->text, function->name);
        buffer_add_string(&finding->next, " --focus");
        finding_add_pattern(&finding->next, function->name);
    }
    buffer_add_string(&finding->next, explainer->input_words);
    return finding;
}

static void add_amount(const struct explainer *explainer, struct buffer *out, const char *before,
                       weight_t weight) {
    buffer_add_string(out, before);
    amount_format(out, explainer->unit, weight_to_double(weight), false);
}

static void add_weights(const struct explainer *explainer, struct buffer *out, const char *subject,
                        const weight_t weights[SIDES]) {
    buffer_printf(out, "%s%s", out->size ? " " : "", subject);
    add_amount(explainer, out, " went from ", weights[BEFORE]);
    add_amount(explainer, out, " to ", weights[AFTER]);
    buffer_add_char(out, '.');
}

static void add_name(const struct explainer *explainer, struct buffer *out, const char *before,
                     uint32_t function) {
    buffer_add_string(out, before);
    finding_add_name(out, function_at(explainer, function)->name);
}

static bool has_moved(const struct explainer *explainer, uint32_t function) {
    for (size_t i = 0; i < explainer->moves.count; i++)
        if (explainer->moves.items[i].function == function ||
            explainer->moves.items[i].successor == function)
            return true;
    return false;
}

static void tell_culprit(struct explainer *explainer, const struct culprits *culprits,
                         const struct culprit *culprit, bool shrank) {
    const struct study *study = explainer->study;
    const struct function *function = culprit->function;
    uint32_t id = (uint32_t)(function - study->functions.list.items);
    if (has_moved(explainer, id))
        return;
    bool is_lone = !function->total[shrank ? AFTER : BEFORE];
    struct finding *finding =
        start(explainer, is_lone ? (shrank ? "gone" : "new") : (shrank ? "shrank" : "grew"),
              function, culprit->growth);
    struct buffer *text = &finding->text, *evidence = &finding->evidence;
    buffer_add_string(text, is_lone ? (shrank ? " is gone, and with it " : " is new, and adds ")
                                    : (shrank ? " shrank by " : " grew by "));
    amount_format(text, explainer->unit, culprit->growth, false);
    if (comparison_total(study->comparison, BEFORE))
        buffer_printf(text, " (%.1f%% of the baseline's total)", finding->share);
    buffer_add_string(text, culprit->replaces
                                ? (shrank ? " beyond what replaced it" : " beyond what it replaced")
                            : culprit->overlaps ? " outside the other findings"
                                                : "");
    if (culprit->path.count > 1)
        add_name(explainer, text, culprit->has_more_paths ? ", most of all under " : ", under ",
                 culprit->path.items[culprit->path.count - 2]);
    buffer_add_char(text, '.');
    add_weights(explainer, evidence, "With its callees it", function->total);
    if (culprits->are_against_rest) {
        struct rest_change change = study->rest.by_function[id].total;
        buffer_add_string(evidence, " Against the rest of the program that is ");
        amount_format_interval(evidence, explainer->unit, change.amount, change.margin);
        if (fabs(study->rest.after_speed - 1) >= 0.005)
            buffer_printf(evidence, ", as the rest changed by %+.0f%%",
                          100 * (study->rest.after_speed - 1));
        buffer_add_char(evidence, '.');
    }
    buffer_add_string(evidence, " Path: ");
    total_format_path(evidence, &study->functions, culprit, true);
}

/* Whether the total moved that way by more than the spread between runs, or sampling, explains. */
static bool has_total_moved(const struct study *study, bool shrank) {
    struct ratio ratio = study->totals.ratio;
    if (comparison_has_several_runs(study->comparison))
        return shrank ? ratio.high < 1 : ratio.low > 1;
    return (shrank ? -1 : 1) * weight_to_double(comparison_growth(study->comparison)) >
           noise_of_totals(study->comparison).allowance;
}

static bool is_everywhere(const struct study *study, const struct function *function) {
    return weight_percent(function->total[BEFORE], comparison_total(study->comparison, BEFORE)) >
               99 &&
           weight_percent(function->self[BEFORE], function->total[BEFORE]) < 50;
}

static void tell_culprits(struct explainer *explainer, bool shrank) {
    struct culprits culprits;
    culprits_init(&culprits, explainer->study, shrank);
    bool is_told = culprits.are_against_rest || has_total_moved(explainer->study, shrank);
    for (size_t i = 0; is_told && i < culprits.count; i++)
        if (culprits.are_against_rest ||
            !is_everywhere(explainer->study, culprits.items[i].function))
            tell_culprit(explainer, &culprits, &culprits.items[i], shrank);
    culprits_deinit(&culprits);
}

static void tell_move(struct explainer *explainer, const struct move *move) {
    const struct function *function = function_at(explainer, move->function),
                          *caller = function_at(explainer, move->caller);
    struct finding *finding = start(explainer, "moved", function, weight_to_double(move->weight));
    struct buffer *text = &finding->text, *evidence = &finding->evidence;
    add_amount(explainer, text, " (", move->weight);
    if (move->kind == MOVE_RENAMED) {
        add_name(explainer, text, ") only moved: ", move->successor);
        add_name(explainer, text, " has its place under ", move->caller);
        buffer_add_string(text, ", as after a rename.");
        add_amount(explainer, evidence, "The new function has ",
                   function_at(explainer, move->successor)->total[AFTER]);
        buffer_add_char(evidence, '.');
    } else {
        add_name(explainer, text,
                 move->kind == MOVE_INLINED ? ") only moved into " : ") only moved out of ",
                 move->caller);
        buffer_add_string(text, move->kind == MOVE_INLINED ? ", as when it is inlined."
                                                           : ", as when it is no longer inlined.");
        add_weights(explainer, evidence, "The caller's own weight", caller->self);
    }
    add_weights(explainer, evidence, "With its callees the caller", caller->total);
    finding->next.size = 0;
    buffer_add_string(&finding->next, "difffold --sort self --focus");
    finding_add_pattern(&finding->next, caller->name);
    buffer_add_string(&finding->next, explainer->input_words);
}

static void tell_nothing(struct explainer *explainer) {
    const struct study *study = explainer->study;
    bool is_even = has_total_moved(study, false) || has_total_moved(study, true);
    struct finding *finding =
        start(explainer, is_even ? "even" : "unchanged", NULL,
              is_even ? fabs(weight_to_double(comparison_growth(study->comparison))) : 0);
    buffer_add_string(&finding->text,
                      is_even ? "The total changed, but no function did against the rest, as on a "
                                "machine of another speed or with another amount of work."
                              : "No function changed by more than the noise explains.");
    size_t tried = 0;
    for (size_t i = 0; i < study->functions.list.count; i++)
        tried += study->rest.by_function[i].total.is_tried;
    buffer_printf(&finding->evidence, "Functions with 0.5%% of the total or more were tried: %zu.",
                  tried);
}

static int compare_findings(const void *left, const void *right) {
    const struct finding *a = left, *b = right;
    int order = weight_compare(b->weight, a->weight);
    return order ? order : span_compare(buffer_span(&a->function), buffer_span(&b->function));
}

finding_list explain_changes(const struct study *study, const char *input_words) {
    struct explainer explainer = {study, input_words, amount_unit_of(study->comparison),
                                  moves_find(study)};
    tell_culprits(&explainer, false);
    tell_culprits(&explainer, true);
    qsort(VECTOR_RESERVE(explainer.findings, 0), explainer.findings.count,
          sizeof *explainer.findings.items, compare_findings);
    bool has_changes = explainer.findings.count > 0;
    for (size_t i = 0; i < MIN(explainer.moves.count, MOST_MOVES); i++)
        tell_move(&explainer, &explainer.moves.items[i]);
    if (!has_changes &&
        (!explainer.moves.count || has_total_moved(study, false) || has_total_moved(study, true)))
        tell_nothing(&explainer);
    free(explainer.moves.items);
    return explainer.findings;
}
