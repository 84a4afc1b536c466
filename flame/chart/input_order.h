/* Whether the order of a chart's input that has no times can be that of time. */
#pragma once

#include "lib/profile/profile.h"

/* PROFILE keeps order. Returns a sentence if its stacks were sorted or merged, and else NULL. */
const char *input_order_caveat(struct profile *profile);
