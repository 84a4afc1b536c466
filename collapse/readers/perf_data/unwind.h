/* User stacks from the registers and the copy of the stack that `--call-graph dwarf` records. */
#pragma once

#include "collapse/readers/perf_data/machine.h"

/* All zeros is a new unwinder. */
struct unwinder {
    VECTOR(struct unwind_rule *) rules; /* By location, each worked out when it is first needed. */
};

void unwinder_deinit(struct unwinder *unwinder);

/* Appends the locations, leaf first. Returns false, and none, if it cannot unwind that
 * architecture. */
bool unwinder_walk(struct unwinder *unwinder, struct machine *machine,
                   const struct recording *recording, const struct raw_sample *sample,
                   id_list *frames);
