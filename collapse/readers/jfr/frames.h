/* The frames, tasks and labels that the entries of pools stand for. */
#pragma once

#include "collapse/core/sample.h"
#include "collapse/readers/jfr/pools.h"

/* Set the first two and zero the rest. What it gives lasts until its next use. */
struct jfr_describer {
    const struct jfr_pools *pools;
    bool is_async;
    struct buffer function;
    struct buffer module;
    struct buffer file;
};

void jfr_describer_deinit(struct jfr_describer *describer);

/* ENTRY is one of the frames of a stack. */
struct raw_frame jfr_describe_frame(struct jfr_describer *describer,
                                    const struct jfr_record *entry);

/* The function in which an event happened, or nothing if it has no stack. */
struct span jfr_describe_leaf(struct jfr_describer *describer, const struct jfr_record *event);

/* All but the pid. */
struct task jfr_describe_thread(struct jfr_describer *describer, const struct jfr_record *thread);

/* The class that an event allocates, throws or waits for, or else its thread's state. It may be
 * empty. */
struct label jfr_describe_label(struct jfr_describer *describer, const struct jfr_record *event);
