/* The pass that turns the locations in the stacks of one input into frames. */
#pragma once

#include "collapse/naming/location_names.h"
#include "lib/profile/profile.h"

/* PROFILE is not merged yet. The frames that stacks share are named only once. */
MUST_CHECK struct error *name_stacks(const struct naming_pass *pass, struct profile *profile);
