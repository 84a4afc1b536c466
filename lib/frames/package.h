/* The package, crate or library that a frame belongs to, in any language. */
#pragma once

#include "lib/frames/frame.h"

/* A part of the frame's texts, or a constant. Empty if nothing tells. */
struct span package_of(const struct frame *frame);
