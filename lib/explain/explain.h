/* What stands out in a profile, and whether the profile can be trusted that far. */
#pragma once

#include "lib/profile/profile.h"
#include "lib/report/findings.h"

/* The finding whose weight a stack is part of. */
struct stack_finding {
    uint32_t finding;  /* Its position in the list, or NO_ID. */
    uint32_t position; /* In the stack, of the frame that shows it, if it has one. */
};

struct explanation {
    finding_list findings; /* One at least, in the order to read them. */
    struct stack_finding *by_stack;
};

struct explain_options {
    const struct messages *messages; /* Those of the loader, for its doubts. */
    const char *input_words;         /* What ends each `next` command. */
};

/*
 * Explains the main column, which has weight. It is best if frames know their libraries and lines.
 * Nothing else is changed, so this may run beside other readers of the profile.
 */
void explanation_init(struct explanation *explanation, const struct profile *profile,
                      struct explain_options options);
void explanation_deinit(struct explanation *explanation);
