#include "top/summary.h"

#include <stdlib.h>

#include "lib/explain/trust.h"
#include "top/shares.h"

enum {
    PYTHON_PERCENT = 5,
    MANY_STACKS_WITHOUT_CALLERS = 10,
};

struct shares {
    weight_t kernel;
    weight_t user;
    weight_t unknown;         /* The leaf has no name. */
    weight_t python;          /* The leaf is a C function of the Python interpreter. */
    weight_t unmapped_caller; /* A caller is an address in no file. */
    weight_t no_callers;      /* The stack holds only its root and its leaf. */
    size_t no_callers_count;
};

static void add_stack(struct shares *shares, const struct profile *profile, size_t column,
                      const struct stack *stack) {
    weight_t weight = profile_weight(profile, column, stack->id);
    uint32_t leaf_at = stack->depth - 1;
    leaf_at -= leaf_at && profile_frame(profile, stack->frames[leaf_at])->kind == FRAME_WAIT;
    while (leaf_at && profile_frame(profile, stack->frames[leaf_at])->is_inlined)
        leaf_at--;
    const struct frame *leaf = profile_frame(profile, stack->frames[leaf_at]);
    shares->kernel += leaf->space == SPACE_KERNEL ? weight : 0;
    shares->user += leaf->space == SPACE_USER || leaf->space == SPACE_JIT ? weight : 0;
    shares->unknown += leaf->kind == FRAME_UNKNOWN || leaf->kind == FRAME_PLACEHOLDER ? weight : 0;
    shares->python += trust_is_in_python(leaf) ? weight : 0;
    shares->no_callers += leaf_at == 1 ? weight : 0;
    shares->no_callers_count += leaf_at == 1;
    /* Unwinding stops soon after it goes wrong, so the wrong frames are next to the root. */
    bool unmapped_caller = false;
    for (uint32_t at = 0; at < MIN(leaf_at, 3); at++)
        unmapped_caller |= profile_frame(profile, stack->frames[at])->kind == FRAME_UNKNOWN;
    shares->unmapped_caller += unmapped_caller ? weight : 0;
}

static struct shares find_shares(const struct profile *profile, size_t column) {
    struct shares shares = {0};
    FOR_EACH_STACK (stack, &profile->stacks)
        add_stack(&shares, profile, column, &stack);
    return shares;
}

static void add_size(struct table *table, const struct profile *profile, size_t column,
                     const struct shares *shares) {
    const struct measure *measure = profile_measure(profile, column);
    weight_t total = profile_total(profile, column);
    struct buffer text = {0};
    measure_format_amount(measure, total, &text);
    if (measure->event &&
        !(measure_counts_samples(measure) && strcmp(measure->event, "samples") == 0)) {
        buffer_add_string(&text, strcmp(measure->event, "held") == 0 ? " " : " of ");
        event_format(&text, span_of(measure->event));
    }
    moment_describe(&measure->moment, &text);
    if (shares->kernel || shares->user)
        buffer_printf(&text, "; %.2f%% kernel, %.2f%% user", weight_percent(shares->kernel, total),
                      weight_percent(total - shares->kernel, total));
    table_summarise(table, "Total: %s.", buffer_string(&text));
    buffer_deinit(&text);
    table_add_weight_fact(table, shares_key(table, profile, column, "total"), total);
    table_add_text_fact(table, shares_key(table, profile, column, "unit"),
                        measure->unit ? measure->unit : "unknown");
    if (measure->samples)
        table_add_number_fact(table, shares_key(table, profile, column, "samples"),
                              measure_samples(measure, total), 0);
    table_add_number_fact(table, shares_key(table, profile, column, "kernel_percent"),
                          weight_percent(shares->kernel, total), 2);
}

/* Returns the shares of the main column. */
static struct shares add_sizes(struct table *table, const struct profile *profile) {
    struct shares shares = find_shares(profile, MAIN_COLUMN);
    for (size_t column = 0; column < profile->columns.count; column++) {
        struct shares own = column == MAIN_COLUMN ? shares : find_shares(profile, column);
        add_size(table, profile, column, &own);
    }
    return shares;
}

void summary_add_totals(struct table *table, const struct profile *profile) {
    add_sizes(table, profile);
}

void summary_add(struct table *table, const struct profile *profile, bool has_names) {
    struct shares shares = add_sizes(table, profile);
    weight_t total = profile_total(profile, MAIN_COLUMN);
    double unknown = weight_percent(shares.unknown, total);
    double broken = weight_percent(
        MAX(shares.unmapped_caller,
            shares.no_callers_count >= MANY_STACKS_WITHOUT_CALLERS ? shares.no_callers : 0),
        total);
    struct buffer problem = {0};
    if (trust_check_samples(profile, &problem))
        table_warn(table, "%s", buffer_string(&problem));
    buffer_deinit(&problem);
    bool is_python = weight_percent(shares.python, total) > PYTHON_PERCENT;
    if (has_names && unknown > UNKNOWN_PERCENT)
        table_warn(table, "%.0f%% of the weight is in unknown functions; install debug symbols%s.",
                   unknown, is_python ? "" : ", or have the JIT write a perf map");
    if (broken > BROKEN_PERCENT)
        table_warn(table, "%.0f%% of the stacks look broken %s; %s.", broken,
                   is_python ? "in the Python interpreter"
                             : "by missing frame pointers, so Children is too low",
                   trust_stack_remedy(is_python));
}
