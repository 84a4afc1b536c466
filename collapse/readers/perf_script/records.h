/* Parses a chunk of perf script text: its samples, and the other records that stand between them.
 */
#pragma once

#include "collapse/readers/perf_script/batch.h"

/* Replaces the batch's contents, and adds to its memory. */
void records_parse(struct script_batch *batch, struct span text);
