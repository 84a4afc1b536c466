/* JFR's numbers and strings. Past the end a read gives zero, and the cursor remembers that. */
#pragma once

#include <endian.h>

#include "lib/base/buffer.h"

#define JFR_HIGH_BITS UINT64_C(0x8080808080808080)

struct jfr_cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

static inline struct jfr_cursor jfr_cursor_of(struct span bytes) {
    return (struct jfr_cursor){.at = (const uint8_t *)bytes.data,
                               .end = (const uint8_t *)span_end(bytes)};
}

static inline size_t jfr_left(const struct jfr_cursor *cursor) {
    return (size_t)(cursor->end - cursor->at);
}

static inline void jfr_fail(struct jfr_cursor *cursor) {
    cursor->at = cursor->end;
    cursor->failed = true;
}

static inline void jfr_skip_bytes(struct jfr_cursor *cursor, uint64_t count) {
    if (count > jfr_left(cursor))
        jfr_fail(cursor);
    else
        cursor->at += count;
}

static inline uint8_t jfr_byte(struct jfr_cursor *cursor) {
    if (cursor->at < cursor->end)
        return *cursor->at++;
    cursor->failed = true;
    return 0;
}

static inline uint64_t jfr_word(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

/* Groups of seven bits, the lowest first. A ninth byte has eight. */
static inline uint64_t jfr_number_by_bytes(struct jfr_cursor *cursor) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint64_t byte = jfr_byte(cursor);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return value | (uint64_t)jfr_byte(cursor) << 56;
}

/* The same with no branch on the size, which in stacks cannot be predicted. */
static inline uint64_t jfr_number(struct jfr_cursor *cursor) {
    uint64_t word = jfr_left(cursor) >= 8 ? jfr_word(cursor->at) : JFR_HIGH_BITS;
    uint64_t ends = ~word & JFR_HIGH_BITS;
    if (!ends)
        return jfr_number_by_bytes(cursor);
    cursor->at += (unsigned)__builtin_ctzll(ends) / 8 + 1;
    word &= ends ^ (ends - 1);
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    return (word & 0x0fffffff) | (word >> 32) << 28;
}

/* The number of the items that follow, each of which takes a byte or more. */
static inline uint32_t jfr_count(struct jfr_cursor *cursor) {
    uint32_t count = (uint32_t)jfr_number(cursor);
    if (count <= jfr_left(cursor))
        return count;
    jfr_fail(cursor);
    return 0;
}

void jfr_skip_numbers(struct jfr_cursor *cursor, uint64_t count);

/*
 * Appends a string to OUT as UTF-8, or skips it if OUT is NULL or it is too long for a name. For a
 * string that stands in the pool, it returns false and sets *KEY instead.
 */
bool jfr_string(struct jfr_cursor *cursor, struct buffer *out, uint64_t *key);
