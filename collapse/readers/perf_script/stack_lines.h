/* Parses the lines of one call stack, and appends their frames to the batch's. */
#pragma once

#include "collapse/readers/perf_script/batch.h"

/* Takes the frame lines at the start of *TEXT. TAIL is that of the sample's thread. */
void stack_lines_parse(struct script_batch *batch, struct stack_tail *tail, struct span *text);

/* Extends FRAME over its source line, if that is what *TEXT goes on with. */
struct span stack_lines_with_source(struct script_batch *batch, struct span frame,
                                    struct span *text);
