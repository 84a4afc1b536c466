/* For a profile of waits: the code that waited, which a table of functions hides under `schedule`.
 */
#pragma once

#include "lib/profile/profile.h"
#include "lib/report/table.h"

/* Adds the longest waits to the table's summary. Does nothing for other profiles. */
void waits_summarise(struct table *table, const struct profile *profile);
