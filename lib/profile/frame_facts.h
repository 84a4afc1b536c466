/*
 * What foldtop asks its child stackfold to send with each name, whatever the name itself shows, and
 * what the pprof writer is given. The facts stand before the name, each ended by a newline, which
 * no name holds. They are never stored.
 */
#pragma once

#include "lib/base/buffer.h"

/* One of these is the child's first argument. With the first, it may leave out the names, and the
 * frames that repeat a library. The last asks for files and lines too. */
#define ASK_FOR_ONLY_LIBRARIES "--send-only-libraries"
#define ASK_FOR_LIBRARIES "--send-libraries"
#define ASK_FOR_LINES "--send-lines"

/* A text that is not known is empty. */
struct frame_facts {
    struct span library; /* As --dso names it. */
    struct span module;  /* The library's path. */
    struct span file;    /* With its folder. */
    uint32_t line;
};

void frame_facts_add(struct buffer *out, const struct frame_facts *facts);

/* Removes the facts from NAME. Returns false if it has none. */
bool frame_facts_cut(struct span *name, struct frame_facts *facts);

/* NAME without its facts, if it has any. Filters see only that, and leave the facts in place. */
struct span frame_facts_strip(struct span name);

/* Appends the facts of NAME to OUT, and returns the rest of it. */
struct span frame_facts_copy(struct buffer *out, struct span name);
