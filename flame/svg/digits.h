/*
 * Numbers as text for an XML attribute, which flame/viewer/data/digits.js reads. Each character
 * holds five bits of one, the lowest first, and a sixth that says that more follow.
 */
#pragma once

#include "lib/profile/weight.h"

static inline void digits_add(struct buffer *out, weight_t value) {
    /* The 64 characters from the first digit on need no escape in an attribute. */
    enum { FIRST_DIGIT = '?', DIGIT_BITS = 5, MORE = 1 << DIGIT_BITS };
    for (; value >= MORE; value >>= DIGIT_BITS)
        buffer_add_char(out, (char)(FIRST_DIGIT + MORE + (value & (MORE - 1))));
    buffer_add_char(out, (char)(FIRST_DIGIT + value));
}
