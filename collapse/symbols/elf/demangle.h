/* C++ and Rust symbols as people read them: without parameters, and without Rust's hash. */
#pragma once

#include "lib/base/buffer.h"

/* Appends the demangled symbol and returns true, or appends it as it is. */
bool demangle(struct buffer *out, struct span symbol);
