#include "lib/explain/explain.h"

#include <math.h>
#include <stdlib.h>

#include "lib/explain/describe.h"
#include "lib/explain/trust.h"

/*
 * A group stands out if it is large, or if it is notable and well above the fifth heaviest. Then
 * the lesser ones are told too.
 */
enum { LARGE_PERCENT = 30, NOTABLE_PERCENT = 10, LESSER_PERCENT = 5, MOST_GROUPS = 5 };

/* With fewer, no finding comes before the one that says so. */
enum { FEWEST_SAMPLES = 150 };

struct explainer {
    struct explanation *explanation;
    struct explain_options options;
    struct causes causes;
    struct groups groups;
    const struct group *told[MOST_GROUPS + 1]; /* The heaviest, ending with NULL. */
    const struct group *unnamed;
    uint32_t *findings; /* By cause: the position of its finding, plus one. */
};

static double percent_of(const struct explainer *explainer, const struct group *group) {
    return group ? weight_percent(group->weight,
                                  profile_total(explainer->causes.profile, MAIN_COLUMN))
                 : 0;
}

static bool has_subject(const struct group *group) {
    bool needs_function = group->kind == CAUSE_OWN || group->kind == CAUSE_ALLOCATION;
    return group->kind != CAUSE_IDLE && !(needs_function && group->function == NO_ID);
}

static void choose_groups(struct explainer *explainer) {
    size_t count = 0;
    for (size_t i = 0; i < explainer->groups.list.count; i++) {
        const struct group *group = &explainer->groups.list.items[i];
        if (group->kind == CAUSE_NO_NAME)
            explainer->unnamed = group;
        else if (count < MOST_GROUPS && has_subject(group))
            explainer->told[count++] = group;
    }
}

static bool stands_out(const struct explainer *explainer) {
    double first = percent_of(explainer, explainer->told[0]);
    return first >= LARGE_PERCENT ||
           (first >= NOTABLE_PERCENT &&
            first >= 2 * percent_of(explainer, explainer->told[MOST_GROUPS - 1]));
}

static struct wording wording_for(struct explainer *explainer, struct finding *finding,
                                  const struct group *group) {
    return (struct wording){&explainer->causes, group, finding, explainer->options.input_words};
}

static void tell(struct explainer *explainer, const struct group *group) {
    finding_list *findings = &explainer->explanation->findings;
    struct wording wording = wording_for(explainer, findings_add(findings, NULL), group);
    if (group->kind == CAUSE_NO_NAME)
        trust_describe_names(&wording, explainer->options.messages);
    else
        describe_group(&wording);
    for (size_t i = 0; i < group->causes.count; i++)
        explainer->findings[group->causes.items[i]] = (uint32_t)findings->count;
}

static struct finding check(struct explainer *explainer,
                            bool (*describe)(const struct wording *, const struct messages *)) {
    struct finding finding = {0};
    struct wording wording = wording_for(explainer, &finding, NULL);
    if (describe(&wording, explainer->options.messages))
        return finding;
    finding_deinit(&finding);
    return (struct finding){0};
}

static void tell_if(struct explainer *explainer, struct finding finding, bool condition) {
    if (condition && finding.kind)
        *VECTOR_PUSH(explainer->explanation->findings) = finding;
}

/* Recursion explains why stacks are cut, and no root would change that finding. */
static bool leads_with_recursion(struct explainer *explainer) {
    struct finding first = {0};
    if (stands_out(explainer)) {
        struct wording wording = wording_for(explainer, &first, explainer->told[0]);
        describe_group(&wording);
    }
    bool is_recursion = first.kind && strcmp(first.kind, "recursion") == 0;
    finding_deinit(&first);
    return is_recursion;
}

/* Stacks that break inside a library, or skip one caller, still show what the weight went to. */
static bool may_hide_cause(const struct explainer *explainer) {
    const struct causes *causes = &explainer->causes;
    const struct doubt *cut = trust_find_doubt(explainer->options.messages, DOUBT_CUT_STACKS);
    double broken = weight_percent(causes->broken, profile_total(causes->profile, MAIN_COLUMN));
    return (cut && cut->amount >= BROKEN_PERCENT) ||
           (broken >= BROKEN_PERCENT && !(causes->has_whole_own_stacks && stands_out(explainer)));
}

/* Whether the heaviest group leads by more than chance would give, which is three deviations. */
static bool has_clear_lead(const struct explainer *explainer) {
    double samples = explainer->causes.traits.samples;
    double first =
        MAX(percent_of(explainer, explainer->told[0]), percent_of(explainer, explainer->unnamed)) *
        samples / 100;
    double second = percent_of(explainer, explainer->told[1]) * samples / 100;
    return samples >= FEWEST_SAMPLES && first - second >= 3 * sqrt(first + second);
}

/* Names for the program's code would take nothing from a collector or a compiler. */
static bool may_change_lead(const struct explainer *explainer, double unnamed) {
    const struct group *first = explainer->told[0];
    if (unnamed > percent_of(explainer, first))
        return unnamed >= NOTABLE_PERCENT;
    return unnamed >= UNKNOWN_PERCENT && first->kind != CAUSE_RUNTIME;
}

static void tell_all(struct explainer *explainer) {
    finding_list *findings = &explainer->explanation->findings;
    struct finding stacks = check(explainer, trust_describe_stacks);
    double unnamed = percent_of(explainer, explainer->unnamed);
    bool are_names_first = may_change_lead(explainer, unnamed);
    bool are_stacks_first = may_hide_cause(explainer) && !leads_with_recursion(explainer);
    struct finding samples = check(explainer, trust_describe_samples);
    bool are_samples_first = !has_clear_lead(explainer) ||
                             trust_find_doubt(explainer->options.messages, DOUBT_LOST_SAMPLES);
    tell_if(explainer, samples, are_samples_first);
    if (are_names_first)
        tell(explainer, explainer->unnamed);
    tell_if(explainer, stacks, are_stacks_first);
    if (stands_out(explainer)) {
        for (size_t i = 0; percent_of(explainer, explainer->told[i]) >= LESSER_PERCENT; i++)
            tell(explainer, explainer->told[i]);
    } else if (unnamed < 50) {
        struct wording wording =
            wording_for(explainer, findings_add(findings, NULL), explainer->told[0]);
        describe_flat(&wording);
    }
    if (!are_names_first && unnamed >= LESSER_PERCENT)
        tell(explainer, explainer->unnamed);
    tell_if(explainer, stacks, !are_stacks_first);
    tell_if(explainer, samples, !are_samples_first);
}

static uint32_t shown_position(const struct explainer *explainer, const struct stack_cause *stack,
                               uint32_t finding) {
    enum cause_kind kind = explainer->causes.list.items[stack->cause].key.kind;
    if (kind == CAUSE_OWN &&
        strcmp(explainer->explanation->findings.items[finding].kind, "spread") != 0)
        return stack->holder_at;
    return kind == CAUSE_ALLOCATION || stack->entry_at == NO_ID ? stack->own_at : stack->entry_at;
}

static struct stack_finding *assign_stacks(const struct explainer *explainer) {
    const struct causes *causes = &explainer->causes;
    struct stack_finding *by_stack = xcalloc(causes->profile->stacks.count, sizeof *by_stack);
    for (size_t id = 0; id < causes->profile->stacks.count; id++) {
        const struct stack_cause *stack = &causes->by_stack[id];
        uint32_t finding = explainer->findings[stack->cause] - 1;
        uint32_t position = finding == NO_ID ? NO_ID : shown_position(explainer, stack, finding);
        by_stack[id] = (struct stack_finding){finding, position == NO_ID ? 0 : position};
    }
    return by_stack;
}

void explanation_init(struct explanation *explanation, const struct profile *profile,
                      struct explain_options options) {
    *explanation = (struct explanation){0};
    struct explainer explainer = {.explanation = explanation, .options = options};
    causes_init(&explainer.causes, profile);
    explainer.causes.skips_callers =
        trust_find_doubt(options.messages, DOUBT_SKIPPED_CALLERS) != NULL;
    groups_init(&explainer.groups, &explainer.causes);
    explainer.findings = xcalloc(explainer.causes.list.count, sizeof *explainer.findings);
    choose_groups(&explainer);
    tell_all(&explainer);
    explanation->by_stack = assign_stacks(&explainer);
    free(explainer.findings);
    groups_deinit(&explainer.groups);
    causes_deinit(&explainer.causes);
}

void explanation_deinit(struct explanation *explanation) {
    findings_deinit(&explanation->findings);
    free(explanation->by_stack);
}
