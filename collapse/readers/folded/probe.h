/* Tells folded text from other texts whose lines end in numbers. */
#pragma once

#include "lib/base/span.h"
#include "lib/io/damage.h"

/* Whether START, the first bytes of an input or all of them if WHOLE, is mostly folded text. */
bool folded_recognise(struct span start, bool whole);

/* The same, and WHY_NOT gets the bad lines unless it is NULL. */
bool folded_probe(struct span start, bool whole, struct damage *why_not);
