/* A sample's stack as locations, from whichever of its fields holds it. */
#pragma once

#include "collapse/readers/perf_data/unwind.h"

/* Set the first two members and zero the rest. */
struct stack_builder {
    struct machine *machine;
    const struct recording *recording;
    struct unwinder unwinder;
    uint64_t not_unwound; /* Samples of an architecture that the unwinder does not know. */

    struct buffer last_callers;
    id_list last_locations;
    uint32_t last_version;
};

void stack_builder_deinit(struct stack_builder *builder);

/* Appends the locations, leaf first. Returns the cookie of a user part that comes later, or 0. */
uint64_t stacks_add_sample(struct stack_builder *builder, const struct raw_sample *sample,
                           id_list *frames);

/* Appends the locations of a call chain, which may hold context markers. Returns as above. */
uint64_t stacks_add_chain(struct stack_builder *builder, int32_t pid, struct span chain,
                          id_list *frames);

/* Fetches ahead what adding that chain will need. It does no harm if the bytes are no chain. */
void stacks_prefetch(struct stack_builder *builder, int32_t pid, struct span chain);
