/* A heap's curve in text. */
#pragma once

#include "flame/terminal.h"

void terminal_curve_add(struct buffer *out, const struct terminal_options *options,
                        const struct graph *graph);
