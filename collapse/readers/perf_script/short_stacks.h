/*
 * The fast path for stacks that come again. A leaf's address differs from sample to sample, but the
 * lines of its callers mostly do not, and those then cost one comparison in all.
 */
#pragma once

#include "collapse/readers/perf_script/batch.h"

/* For the stack that was added last, if each of its lines is a frame by itself. */
void short_stacks_remember(struct script_batch *batch, struct line_range stack);

/*
 * Takes a stack whose callers are known from the start of *TEXT, or returns false. It also adds the
 * sample, whose heading is the batch's last and fits MODEL.
 */
bool short_stacks_take(struct script_batch *batch, struct heading_model *model, struct span *text);
