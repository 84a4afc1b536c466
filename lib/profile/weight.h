/* Exact weights: a sign, a 64-bit whole part and six decimals, held as a count of millionths. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

/* Its natural alignment of 16 would only put padding in the structs that hold it. */
__extension__ typedef __int128 weight_t __attribute__((aligned(8)));

#define WEIGHT_ONE ((weight_t)1000000)
#define WEIGHT_MAX ((weight_t)UINT64_MAX * WEIGHT_ONE)

static inline weight_t weight_of(uint64_t whole) {
    return whole * WEIGHT_ONE;
}

static inline double weight_to_double(weight_t weight) {
    return (double)weight / (double)WEIGHT_ONE;
}

/* PART as a percentage of WHOLE, or 0 if WHOLE is 0. */
static inline double weight_percent(weight_t part, weight_t whole) {
    return whole ? 100 * weight_to_double(part) / weight_to_double(whole) : 0;
}

static inline weight_t weight_abs(weight_t weight) {
    return weight < 0 ? -weight : weight;
}

static inline int weight_compare(weight_t a, weight_t b) {
    return (a > b) - (a < b);
}

/* A division of 128 bits is a call, and most weights have only 64. */
static inline weight_t weight_divide(weight_t weight, weight_t divisor) {
    return (weight | divisor) >> 64 ? weight / divisor : (uint64_t)weight / (uint64_t)divisor;
}

enum weight_syntax {
    WEIGHT_INVALID,
    WEIGHT_EXACT,
    WEIGHT_ROUNDED, /* It had more than six decimals. */
};

/* Takes 12, 1.5 and 4e+01. A number that is too large gives a weight above WEIGHT_MAX. */
enum weight_syntax weight_parse(struct span text, weight_t *weight);

MUST_CHECK struct error *weight_limit_error(void);

/* Adds to a sum, or leaves it alone and fails if that would pass WEIGHT_MAX. */
MUST_CHECK static inline struct error *weight_add(weight_t *sum, weight_t weight) {
    if (weight_abs(*sum + weight) > WEIGHT_MAX)
        return weight_limit_error();
    *sum += weight;
    return NULL;
}

/* WEIGHT * TO / FROM, rounded down. None is negative, and WEIGHT is at most FROM, which is not 0.
 */
weight_t weight_scale(weight_t weight, weight_t to, weight_t from);

/* The greatest common divisor. That of 0 and a weight is the weight. */
weight_t weight_gcd(weight_t a, weight_t b);

/* Appends 1234.5, or 1,234.5. */
void weight_format(struct buffer *out, weight_t weight);
void weight_format_grouped(struct buffer *out, weight_t weight);
