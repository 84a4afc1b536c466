/* The template and generic arguments in C++ and Rust names. */
#pragma once

#include "lib/base/buffer.h"

/* Appends the name without them. Operators, and the `<A as B>` that starts a Rust path, stay. */
void templates_remove(struct buffer *out, struct span name);
