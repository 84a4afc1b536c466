/* A profile's drop_frames and keep_frames: the functions at which its stacks end. */
#pragma once

#include "collapse/readers/pprof/message.h"
#include "lib/base/names.h"
#include "lib/regex/regex.h"

/* All zeros drops nothing. */
struct pruning {
    bool is_used;
    struct regex *drop;
    struct regex *keep;
    struct error *error;      /* Of the first match that failed. The caller takes it. */
    struct names final_names; /* Those that differ from their system names. pprof keeps them. */
    struct names functions;
    VECTOR(bool) is_dropped; /* By function. */
};

/* If a pattern is not valid or is too large, a note says so and nothing is dropped. */
void pruning_init(struct pruning *pruning, struct pprof_message *message,
                  const struct input *input);
void pruning_deinit(struct pruning *pruning);

/* The test of a stack_end, whose context is a pruning. FUNCTION may be mangled, or have arguments.
 */
bool pruning_drops(void *context, struct span function, struct span name);
