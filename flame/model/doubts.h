/* The notes on what was doubtful in the input, for whoever gets only the graph. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/io/messages.h"

/* Appends a line for each distinct doubt from the FIRST on, up to a limit. Warnings come first. */
void doubts_describe(struct buffer *out, const struct messages *messages, size_t first,
                     bool has_several_inputs);
