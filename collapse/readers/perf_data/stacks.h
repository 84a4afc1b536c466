/* A sample's stack as locations, from whichever of its fields holds it. */
#pragma once

#include "collapse/readers/perf_data/unwind/unwind.h"

struct sample_spaces {
    const struct address_space *process;
    const struct address_space *kernel;
};

enum stack_source {
    STACK_NONE, /* The event was recorded without call stacks. */
    STACK_FRAME_POINTERS,
    STACK_BRANCHES,
    STACK_UNWOUND,
    STACK_CUT,         /* Unwound as far as perf's copy of the stack went, which was not enough. */
    STACK_NOT_UNWOUND, /* The unwinder does not know its architecture. */
};

/* What is known about a stack, besides its frames. */
struct stack_facts {
    uint64_t cookie; /* Not 0 if the user frames come in a later record. */
    enum stack_source source;
    /* With frame pointers: the innermost user location if its caller may be missing, or NO_ID. */
    uint32_t unchecked_leaf;
    /* For an unwound stack: its number of user frames, and their place among the stack pointers. */
    uint32_t user_depth;
    uint32_t first_pointer;
    uint32_t copy_size;
};

/* One thread at a time. */
struct stack_builder {
    struct address_cache cache;
    struct unwinder unwinder;

    /* The user callers of the last chain, and their locations. */
    struct buffer last_callers;
    id_list last_locations;
    uint32_t last_version;
    size_t user_leaf_at;      /* The position of that chain's innermost user frame, or SIZE_MAX. */
    uint64_t after_user_leaf; /* The address that followed that frame, or 0. */
};

/* The builder must stay where it is. */
void stack_builder_init(struct stack_builder *builder, struct unwind_rules *rules,
                        bool keeps_stack_pointers);
void stack_builder_deinit(struct stack_builder *builder);

/* ARCHITECTURE is as the recording names it, or NULL. This forgets the stack pointers. */
void stack_builder_start_batch(struct stack_builder *builder, const char *architecture);

/* Appends the locations, leaf first. */
void stacks_add_sample(struct stack_builder *builder, const struct raw_sample *sample,
                       struct sample_spaces spaces, id_list *frames, struct stack_facts *facts);

/* The same for a call chain, which may hold context markers. Returns its cookie, or 0. */
uint64_t stacks_add_chain(struct stack_builder *builder, struct sample_spaces spaces,
                          struct span chain, id_list *frames);

/* Fetches ahead what adding that chain will need. It does no harm if the bytes are no chain. */
void stacks_prefetch(struct stack_builder *builder, const struct address_space *process,
                     struct span chain);
