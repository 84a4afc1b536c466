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
    STACK_LOST,        /* Unwound as far as a frame that gives no way on. */
    STACK_NOT_UNWOUND, /* The unwinder does not know its architecture. */
};

/*
 * Threads take turns in a few lanes, by the low bits of their ids. A stack that has no user callers
 * is in lane 0, and so does not come between two that have.
 */
enum { STACK_LANES = 1 + 64 };

/* The outermost frames of a stack, which are left out as the last one of its lane has them too. */
struct shared_root {
    uint32_t depth;
    uint32_t lane;
};

/* What is known about a stack, besides its frames. */
struct stack_facts {
    uint64_t cookie; /* Not 0 if the user frames come in a later record. */
    enum stack_source source;
    struct shared_root root;
    /*
     * With frame pointers: the innermost user frame if its caller may be missing, or NO_ID. It is
     * a position among the builder's frames.
     */
    uint32_t unchecked_leaf;
    bool lacks_caller;    /* The decoder found that it is, and could not put it back. */
    uint16_t chain_depth; /* How many addresses the kernel walked. */
    /* For an unwound stack: its number of user frames, and their index among the stack pointers. */
    uint32_t user_depth;
    uint32_t first_pointer;
    uint32_t copy_size;
};

/* The user callers in a thread's last chain. */
struct recent_callers {
    struct span words;
    uint32_t version; /* Of the process's space. */
};

/* One thread at a time. */
struct stack_builder {
    struct address_cache cache;
    struct unwinder unwinder;

    struct recent_callers recent[STACK_LANES];
    uint32_t lane;            /* For the stack that is being built. */
    size_t user_leaf_at;      /* The position of its innermost user frame, or SIZE_MAX. */
    uint64_t after_user_leaf; /* The address that followed that frame, or 0. */
};

/* The builder must stay where it is. */
void stack_builder_init(struct stack_builder *builder, struct unwind_rules *rules,
                        bool keeps_stack_pointers);
void stack_builder_deinit(struct stack_builder *builder);

/* ARCHITECTURE is as the recording names it, or NULL. This forgets the stack pointers. */
void stack_builder_start_batch(struct stack_builder *builder, const char *architecture);

static inline void stack_builder_start_stack(struct stack_builder *builder, int32_t tid) {
    builder->lane = 1 + (uint32_t)tid % (STACK_LANES - 1);
}

/*
 * Appends the locations, leaf first, less those of the shared root, which
 * never has the leaf's caller. Some are filled in only when the cache's queue is emptied into
 * FRAMES.
 */
void stacks_add_sample(struct stack_builder *builder, const struct raw_sample *sample,
                       struct sample_spaces spaces, id_list *frames, struct stack_facts *facts);

/*
 * The same for a call chain, which may hold context markers. Returns its cookie, or 0. ROOT is NULL
 * if the stack goes on after the chain.
 */
uint64_t stacks_add_chain(struct stack_builder *builder, struct sample_spaces spaces,
                          struct span chain, id_list *frames, struct shared_root *root);
