/* Indented frames and then a count, as BCC, DTrace and SystemTap print them. */
#pragma once

#include "collapse/core/collector.h"

MUST_CHECK struct error *stack_counts_read(struct input *input, struct collector *collector);
