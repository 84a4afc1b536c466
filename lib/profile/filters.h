/* Changes to the named stacks. They run once, after the last input, and so cost little. */
#pragma once

#include "lib/base/string_list.h"
#include "lib/io/messages.h"
#include "lib/profile/profile.h"

struct filters {
    bool stable_names;
    string_list renames;
    string_list focus;
    string_list ignore;
    string_list hide;
    string_list skip_after;
    bool shorten;
    bool recursion;
    bool spares_root;  /* No filter removes a stack's first frame. */
    bool spares_waits; /* --hide leaves the mark of a wait, with a note. */
    bool tags_differ;  /* Recursion merges only frames whose tags are equal too. */
};

void filters_deinit(struct filters *filters);

MUST_CHECK struct error *filters_check(const struct filters *filters);

/* They apply in the order of the members. All from FOCUS on match the names that renames left. */
MUST_CHECK struct error *filters_apply(const struct filters *filters, struct profile *profile,
                                       struct messages *messages);

/* The two halves of filters_apply: the members before FOCUS, and the others. */
MUST_CHECK struct error *filters_rename(const struct filters *filters, struct profile *profile,
                                        struct messages *messages);
MUST_CHECK struct error *filters_select(const struct filters *filters, struct profile *profile,
                                        struct messages *messages);

/* --no-kernel for folded text, where only tags tell which frames are the kernel's. */
void filters_remove_kernel(struct profile *profile, struct messages *messages);
