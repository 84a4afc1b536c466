/* What name_stacks does, for stacks that are in a log. Shared frames are named only once. */
#pragma once

#include "collapse/naming/location_names.h"
#include "lib/stack_log/log_merge.h"

/* Stacks of names, which come merged and sorted as folded text is. All zeros has none. */
struct named_log {
    struct log_merge stacks;
    uint32_t *ranks;
};

void named_log_deinit(struct named_log *named);

/* Takes over LOG, which holds locations; a root may be NO_ID. The names go in INTERNED. */
MUST_CHECK struct error *name_log(const struct naming_pass *pass, struct stack_log *log,
                                  struct names *interned, struct named_log *named);

/* Moves the stacks to PROFILE, which has their names and totals and nothing else. */
MUST_CHECK struct error *named_log_move(struct named_log *named, struct profile *profile);
