/* Checks --countname against the unit that the input declares. */
#pragma once

#include "lib/io/messages.h"

/*
 * Warns if counts in UNIT, multiplied by FACTOR, are not in the unit that COUNT_NAME names. A word
 * that is no unit, such as `faults`, is never wrong. Either name may be NULL.
 */
void count_name_check(const char *count_name, const char *unit, double factor,
                      struct messages *messages);
