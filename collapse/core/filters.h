/* Changes to merged stacks. They run once, after every input is read, and so cost almost nothing.
 */
#pragma once

#include "lib/cli/options.h"
#include "lib/profile/profile.h"

struct filters {
    string_list focus;
    string_list ignore;
    string_list hide;
    string_list skip_after;
    bool shorten;
    bool recursion;
};

void filters_deinit(struct filters *filters);
MUST_CHECK struct error *filters_check(const struct filters *filters);

/* They apply in the order of the members, and all match the names as they were read. */
MUST_CHECK struct error *filters_apply(const struct filters *filters, struct profile *profile);
