/* A frame as text: demangled, tidied and tagged. The frames of every reader go through here. */
#pragma once

#include "collapse/locations/frame.h"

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
    bool sends_facts; /* See lib/profile/frame_facts.h. */
};

/* Set the first two members and zero the rest. One thread at a time. */
struct namer {
    const struct naming_options *options;
    struct names *names;
    struct buffer demangled;
    struct buffer name;
    struct buffer library;
    struct buffer placed;
};

void namer_deinit(struct namer *namer);

/*
 * Appends the ids of the frame's names, leaf first. That is one name, except that --no-comm and
 * --no-kernel leave some frames none, and a Java method has one more for each call that its symbol
 * shows as inlined.
 */
void namer_add_frame(struct namer *namer, const struct frame *frame, id_list *names);
