/* Names without what differs between two builds, or two runs, of the same code. */
#pragma once

#include "lib/base/buffer.h"

/* Appends the stable form of NAME, with its tag. A stack's root may be the name of a thread. */
void stable_name_add(struct buffer *out, struct span name, bool is_root);
