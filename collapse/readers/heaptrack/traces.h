/*
 * The stacks of a heaptrack log. It lists strings, addresses with their frames, and traces, each of
 * which is an address and its caller's trace. Each list counts from 1, and 0 means none.
 */
#pragma once

#include "collapse/core/collector.h"

struct trace {
    uint32_t location; /* NO_ID if it has no frame to show. */
    uint32_t caller;
    uint32_t site; /* NO_ID until it allocates. */
};

struct traces {
    struct locations *locations;
    struct arena text;
    VECTOR(struct span) strings;
    id_list addresses; /* Their locations. */
    VECTOR(struct trace) list;
    id_list sites; /* Their traces. */
    id_list scratch;
};

void traces_init(struct traces *traces, struct locations *locations);
void traces_deinit(struct traces *traces);

/*
 * Each takes what follows a line's letter, and returns what is wrong with it or NULL. A bad entry
 * keeps its number and is unknown, so that those after it keep theirs.
 */
const char *traces_add_string(struct traces *traces, struct span fields, bool has_size);
const char *traces_add_address(struct traces *traces, struct span fields);
const char *traces_add(struct traces *traces, struct span fields);

/* The heap's site for a trace, or NO_ID if there is no such trace. */
uint32_t traces_site(struct traces *traces, uint64_t trace);

/* A heap source's `describe`, whose context is the traces. */
void traces_describe(void *context, uint32_t site, struct sample *sample);
