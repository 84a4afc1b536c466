/* What a table of functions cannot show: the profile's size, and whether it can be trusted. */
#pragma once

#include "lib/profile/profile.h"
#include "lib/report/table.h"

void summary_add_totals(struct table *table, const struct profile *profile);

/* The totals, and warnings. HAS_NAMES is false if the functions may not have been looked up. */
void summary_add(struct table *table, const struct profile *profile, bool has_names);
