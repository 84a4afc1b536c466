/* Turns a resolved address into frames, with its inlined calls and source lines. */
#pragma once

#include "collapse/naming/namer.h"
#include "collapse/symbols/module.h"

/* Set the first two members and zero the rest. One thread at a time. */
struct resolver {
    const struct symbol_options *options;
    struct namer *namer;
    source_frames frames;
    struct buffer source;
    struct frame last; /* The last frame that was one plain name, and that name. */
    uint32_t last_name;
};

void resolver_deinit(struct resolver *resolver);

/*
 * Appends the names of FRAME and of the calls inlined into it, leaf first. RETURNS says that the
 * address is a return address, so that the call stands just before it.
 */
void resolver_add_frames(struct resolver *resolver, struct frame frame,
                         const struct resolution *resolution, bool returns, id_list *stack);
