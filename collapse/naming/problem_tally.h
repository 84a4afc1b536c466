/* Sums, for a part of a log, the weight of the stacks that pass through each symbol problem. */
#pragma once

#include "collapse/locations/symbol_problems.h"
#include "lib/stack_log/stack_log.h"

/* A problem of the last stack. */
struct open_problem {
    uint32_t problem;
    uint32_t depth; /* Of the outermost location that has it. */
};

struct problem_tally {
    const struct symbol_problems *problems;
    VECTOR(struct open_problem) open; /* The outermost first. */
    weight_t *weights;                /* By problem. */
};

void problem_tally_init(struct problem_tally *tally, const struct symbol_problems *problems);

/* Takes the stacks in their order. HAS_OWN_PROBLEM is about the locations that are not shared. */
void problem_tally_add(struct problem_tally *tally, const struct logged_stack *stack,
                       bool has_own_problem);

/* Adds the sums to those of PROBLEMS, and frees the tally. */
void problem_tally_finish(struct problem_tally *tally, struct symbol_problems *problems);
