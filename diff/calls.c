#include "diff/calls.h"

#include <math.h>
#include <stdlib.h>

static void add_stack(struct calls *calls, const struct profile *profile,
                      const struct stack *stack) {
    uint32_t *functions = arena_alloc(&calls->frames, stack->depth * sizeof *functions), depth = 0;
    enum function_space space = IN_NO_SPACE;
    for (uint32_t at = 0; at < stack->depth; at++) {
        space = function_space_of(profile_frame(profile, stack->frames[at]), space);
        functions[depth] = functions_find(calls->functions, stack->frames[at], space);
        depth += !depth || functions[depth] != functions[depth - 1];
    }
    struct call_stack *added = VECTOR_PUSH(calls->stacks);
    *added = (struct call_stack){.functions = functions, .depth = depth};
    call_view_apply(calls->view, profile_weight(profile, BEFORE, stack->id),
                    profile_weight(profile, AFTER, stack->id), added->weights);
}

static bool is_on_both_sides(const struct calls *calls, uint32_t function) {
    const weight_t *total = calls->functions->list.items[function].total;
    return total[BEFORE] && total[AFTER];
}

static void find_replacements(struct calls *calls) {
    size_t root = calls->functions->list.count;
    double(*one_sided)[SIDES] = xcalloc(root + 1, sizeof *one_sided);
    for (size_t i = 0; i < calls->stacks.count; i++) {
        const struct call_stack *stack = &calls->stacks.items[i];
        for (uint32_t at = 0; at < stack->depth; at++) {
            if (is_on_both_sides(calls, stack->functions[at]) ||
                (at && !is_on_both_sides(calls, stack->functions[at - 1])))
                continue;
            for (int side = 0; side < SIDES; side++)
                one_sided[at ? stack->functions[at - 1] : root][side] += stack->weights[side];
        }
    }
    calls->replaced = xcalloc(root + 1, sizeof *calls->replaced);
    for (size_t caller = 0; caller <= root; caller++)
        if (one_sided[caller][AFTER] > 0)
            calls->replaced[caller] = fmin(1, one_sided[caller][BEFORE] / one_sided[caller][AFTER]);
    free(one_sided);
}

void calls_init(struct calls *calls, const struct profile *profile,
                const struct functions *functions, struct call_view view) {
    *calls = (struct calls){.functions = functions, .view = view};
    FOR_EACH_STACK (stack, &profile->stacks)
        add_stack(calls, profile, &stack);
    find_replacements(calls);
}

void calls_deinit(struct calls *calls) {
    free(calls->stacks.items);
    arena_deinit(&calls->frames);
    free(calls->replaced);
}

static void sum_stack(const struct calls *calls, size_t number, struct function_sum *sums) {
    const struct call_stack *stack = &calls->stacks.items[number];
    size_t caller = calls->functions->list.count;
    for (uint32_t at = 0; at < stack->depth; at++) {
        uint32_t function = stack->functions[at];
        struct function_sum *sum = &sums[function];
        bool is_kept = is_on_both_sides(calls, function);
        caller = is_kept ? function : caller;
        if (sum->last_stack == number + 1)
            continue;
        sum->last_stack = number + 1;
        sum->weights[AFTER] += stack->weights[AFTER];
        sum->weights[BEFORE] += stack->weights[BEFORE] +
                                (is_kept ? 0 : stack->weights[AFTER] * calls->replaced[caller]);
        sum->depth += at * stack->weights[AFTER];
    }
}

void calls_sum(const struct calls *calls, struct function_sum *sums) {
    memset(sums, 0, calls->functions->list.count * sizeof *sums);
    for (size_t i = 0; i < calls->stacks.count; i++)
        sum_stack(calls, i, sums);
    for (size_t i = 0; i < calls->functions->list.count; i++)
        sums[i].depth /= sums[i].weights[AFTER] > 0 ? sums[i].weights[AFTER] : 1;
}

void calls_drop(struct calls *calls, uint32_t function) {
    size_t kept = 0;
    for (size_t i = 0; i < calls->stacks.count; i++)
        if (call_stack_find(&calls->stacks.items[i], function) == calls->stacks.items[i].depth)
            calls->stacks.items[kept++] = calls->stacks.items[i];
    calls->stacks.count = kept;
}

uint32_t call_stack_find(const struct call_stack *stack, uint32_t function) {
    uint32_t at = 0;
    while (at < stack->depth && stack->functions[at] != function)
        at++;
    return at;
}
