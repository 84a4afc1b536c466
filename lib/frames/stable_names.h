/* Names without what differs between two builds, or two runs, of the same code. */
#pragma once

#include "lib/frames/frame.h"

/* Appends the stable form of the frame's text. A stack's root may be the name of a thread. */
void stable_name_add(struct buffer *out, const struct frame *frame, bool is_root);
