/* User stacks from the registers and the copy of the stack that `--call-graph dwarf` records. */
#pragma once

#include "collapse/readers/perf_data/file/raw_sample.h"
#include "collapse/readers/perf_data/unwind/rules.h"

enum { REMEMBERED_THREADS = 16, REMEMBERED_FRAMES = 16 };

typedef VECTOR(uint64_t) stack_pointer_list;

/* Set the first group of members and zero the rest. One thread at a time. */
struct unwinder {
    struct unwind_rules *rules;
    struct address_cache *cache;
    const struct architecture *architecture; /* NULL if it cannot be unwound. */
    bool keeps_stack_pointers;

    stack_pointer_list stack_pointers; /* Of each frame that was appended, if they are kept. */
    VECTOR(const struct unwind_rule *) known_rules; /* By location, so that they need no lock. */
    /* By the low bits of a tid: where recent frames of the thread ended. */
    uint64_t frame_ends[REMEMBERED_THREADS][REMEMBERED_FRAMES];
};

void unwinder_deinit(struct unwinder *unwinder);

enum unwind_end {
    UNWIND_DONE,    /* At the outermost frame. */
    UNWIND_LOST,    /* At a frame that gives no way on. */
    UNWIND_CUT,     /* The next frame lies beyond the copy. */
    UNWIND_REFUSED, /* The architecture is not known, and nothing was appended. */
};

/* Appends the locations, leaf first. */
enum unwind_end unwinder_walk(struct unwinder *unwinder, const struct address_space *space,
                              const struct raw_sample *sample, id_list *frames);

/*
 * Returns false if the sample has no link register. Otherwise *CALLER is the register's value if
 * the function at LEAF still had its return address there, and 0 if not.
 */
bool unwinder_read_link_register(struct unwinder *unwinder, const struct raw_sample *sample,
                                 uint32_t leaf, uint64_t *caller);
