/* A frame as text: demangled, tidied and tagged. The frames of every reader go through here. */
#pragma once

#include "collapse/locations/raw_frame.h"

struct naming_options {
    bool pid;
    bool tid;
    bool no_comm;
    bool no_kernel;
    bool kernel;
    bool jit;
    bool all;
    bool tag;
    bool addrs;
    bool no_demangle;
    bool as_printed; /* Roots and frames keep the spelling that a stackcollapse script keeps. */
    bool dso;
    bool hides_lines;
    bool keeps_facts; /* Frames get their hidden facts. */
    bool keeps_tags;  /* Among those is the tag that a frame would have with --tag. */
};

/* Set the options and zero the rest. One thread at a time. */
struct namer {
    const struct naming_options *options;
    struct buffer keys; /* For the frame table, one after the other. */
    VECTOR(size_t) key_ends;
    struct buffer demangled;
    struct buffer library;
};

void namer_deinit(struct namer *namer);

/*
 * Adds the keys of the frame's names, leaf first, and returns how many. That is one, except that
 * --no-comm and --no-kernel leave some frames none, and a Java method has one more for each call
 * that its symbol shows as inlined.
 */
uint32_t namer_add_frame(struct namer *namer, const struct raw_frame *frame);

static inline struct span namer_key(const struct namer *namer, size_t position) {
    struct span keys = span_head(buffer_span(&namer->keys), namer->key_ends.items[position]);
    return span_skip(keys, position ? namer->key_ends.items[position - 1] : 0);
}

static inline void namer_forget_keys(struct namer *namer) {
    namer->keys.size = namer->key_ends.count = 0;
}
