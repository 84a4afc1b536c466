/* --stable-names and --rename. The old names are forgotten, so no later pattern matches them. */
#pragma once

#include "lib/base/string_list.h"
#include "lib/io/messages.h"
#include "lib/profile/profile.h"

void renames_make_stable(struct profile *profile);

/* Each rule is `REGEX=TEXT`, and sees what the one before left. A frame with no name left goes. */
MUST_CHECK struct error *renames_apply(const string_list *rules, struct profile *profile,
                                       struct messages *messages);

/* Only checks that the rules are valid, before the input is read. */
MUST_CHECK struct error *renames_check(const string_list *rules);
