/* What a table of functions cannot show: the profile's size, and whether it can be trusted. */
#pragma once

#include "lib/folded/header.h"
#include "lib/profile/profile.h"
#include "lib/report/table.h"

void summary_add(struct table *table, const struct profile *profile, const struct header *header);
