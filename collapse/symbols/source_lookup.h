/* Looks up the inlined calls and lines of addresses in a binary's DWARF. */
#pragma once

#include "collapse/symbols/dwarf/source_frame.h"
#include "lib/base/alloc.h"
#include "lib/base/arena.h"

struct debug_info;

/* The frames at one address: the innermost first, the real function last. There may be none. */
struct source_stack {
    const struct source_frame *frames;
    size_t count;
};

/* The answers for many addresses. All zeros is an empty batch. */
struct source_batch {
    struct source_stack *stacks; /* In the order of the addresses. */
    VECTOR(struct arena) memory;
};

/* Reads each unit that holds one of the addresses once, on one of the WORKERS. */
void source_batch_init(struct source_batch *batch, struct debug_info *info,
                       const uint64_t *addresses, size_t count, unsigned workers);

/*
 * The same answers, but a large .debug_info is read while it is unpacked, and freed as it is read.
 * INFO cannot be asked again.
 */
void source_batch_init_once(struct source_batch *batch, struct debug_info *info,
                            const uint64_t *addresses, size_t count, unsigned workers);
void source_batch_deinit(struct source_batch *batch);
