#include "collapse/naming/problem_tally.h"

#include <stdlib.h>

void problem_tally_init(struct problem_tally *tally, const struct symbol_problems *problems) {
    *tally = (struct problem_tally){.problems = problems,
                                    .weights =
                                        xcalloc(symbol_problems_count(problems), sizeof(weight_t))};
}

static bool is_open(const struct problem_tally *tally, uint32_t problem) {
    for (size_t i = 0; i < tally->open.count; i++)
        if (tally->open.items[i].problem == problem)
            return true;
    return false;
}

void problem_tally_add(struct problem_tally *tally, const struct logged_stack *stack,
                       bool has_own_problem) {
    while (tally->open.count && VECTOR_LAST(tally->open).depth >= stack->shared)
        tally->open.count--;
    /* If the input has only one problem and that is open, no other can be found. */
    bool may_be_new = has_own_problem && !(tally->open.count && tally->problems->only != NO_ID);
    for (uint32_t at = stack->shared; may_be_new && at < stack->depth; at++) {
        uint32_t problem = symbol_problems_at(tally->problems, stack->own[at - stack->shared]);
        if (problem != NO_ID && !is_open(tally, problem))
            *VECTOR_PUSH(tally->open) = (struct open_problem){.problem = problem, .depth = at};
    }
    for (size_t i = 0; i < tally->open.count; i++)
        tally->weights[tally->open.items[i].problem] += stack->weight;
}

void problem_tally_finish(struct problem_tally *tally, struct symbol_problems *problems) {
    for (size_t i = 0; i < symbol_problems_count(problems); i++)
        problems->weights[i] += tally->weights[i];
    free(tally->weights);
    free(tally->open.items);
}
