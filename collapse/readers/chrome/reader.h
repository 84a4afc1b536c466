/* Chrome's trace events: the CPU samples of DevTools, and the spans of clang, Bazel and PyTorch. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool chrome_recognise(struct span start, bool whole);

MUST_CHECK struct error *chrome_read(struct input *input, struct collector *collector);
