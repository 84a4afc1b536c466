/* What keeps a check from passing on input that cannot show a regression. */
#pragma once

#include "diff/comparison.h"
#include "lib/base/string_list.h"
#include "lib/io/messages.h"

/* Warns of a side that may be cut off. */
void guard_against_cuts(const struct comparison *comparison, struct messages *messages);

/* Fails unless both totals measure the same thing. One side may tell the unit of the other. */
MUST_CHECK struct error *guard_units(struct comparison *comparison);

/* Fails if one of the patterns matches no sample of AFTER. Call it before stacks are selected. */
MUST_CHECK struct error *guard_focus(const struct comparison *comparison, const string_list *focus);
