/* Weights for people, all in one unit so that a column can be read at a glance. */
#pragma once

#include "diff/comparison.h"

struct amount_unit {
    const char *name; /* NULL if it is not known. */
    double size;      /* In the profile's unit. */
};

struct amount_unit amount_unit_of(const struct comparison *comparison);

/* Appends `+5.10 ms +/-1.20`. */
void amount_format_interval(struct buffer *out, struct amount_unit unit, double change,
                            double margin);

/* Appends `1,231.50 ms`. A change always has a sign, unless it rounds to zero. */
void amount_format(struct buffer *out, struct amount_unit unit, double amount, bool is_change);
