/*
 * What flame's SVG holds for its script, and fold reads back. flame/svg/tree_data.h and
 * viewer_data.h describe the parts. People keep these files, so a change needs a new version, and
 * collapse/readers/svg goes on reading the old ones.
 */
#pragma once

#include "lib/profile/weight.h"

/* A graph has the oldest version that can hold it, so that older programs read it if they can. */
enum { GRAPH_VERSION_OF_ONE_VALUE = 2, GRAPH_VERSION_OF_SEVERAL_VALUES = 3 };

/* What stands for the event of one value among several, if the input names none. */
#define UNNAMED_VALUE "unnamed"

/*
 * Numbers as text for an XML attribute, which flame/viewer/data/digits.js reads. Each character
 * holds five bits of one, the lowest first, and a sixth that says that more follow. The 64
 * characters from the first digit on need no escape.
 */
enum { FIRST_DIGIT = '?', DIGIT_BITS = 5, DIGIT_HAS_MORE = 1 << DIGIT_BITS };

enum { MOST_DIGITS = 26 };

/* Returns the end of what it wrote. */
static inline char *digits_put(char *to, weight_t value) {
    for (; value >= DIGIT_HAS_MORE; value >>= DIGIT_BITS)
        *to++ = (char)(FIRST_DIGIT + DIGIT_HAS_MORE + (value & (DIGIT_HAS_MORE - 1)));
    *to++ = (char)(FIRST_DIGIT + value);
    return to;
}

static inline void digits_add(struct buffer *out, weight_t value) {
    char *end = digits_put(buffer_reserve(out, MOST_DIGITS), value);
    out->size = (size_t)(end - out->data);
}

enum { NAME_GUESSES = 1 << 16 };

/* Where the guess is kept for the name that follows two others. */
static inline size_t name_guess_slot(uint32_t earlier, uint32_t last) {
    return (last + earlier * 40503) % NAME_GUESSES;
}
