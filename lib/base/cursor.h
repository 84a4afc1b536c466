/* Reads numbers in a recording's byte order. Past the end it gives zeros, and remembers that. */
#pragma once

#include <byteswap.h>

#include "lib/base/span.h"

struct cursor {
    struct span rest;
    bool swap; /* The recording's byte order is not this machine's. */
    bool failed;
};

static inline struct span cursor_bytes(struct cursor *cursor, uint64_t size) {
    if (size > cursor->rest.size) {
        cursor->failed = true;
        cursor->rest = span_skip(cursor->rest, cursor->rest.size);
        return cursor->rest;
    }
    struct span bytes = span_head(cursor->rest, size);
    cursor->rest = span_skip(cursor->rest, size);
    return bytes;
}

/* COUNT items of SIZE bytes, where the product may overflow. */
static inline struct span cursor_array(struct cursor *cursor, uint64_t count, uint64_t size) {
    uint64_t total;
    return cursor_bytes(cursor, __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
}

/* The next SIZE bytes as a cursor of their own. */
static inline struct cursor cursor_part(struct cursor *cursor, uint64_t size) {
    struct span bytes = cursor_bytes(cursor, size);
    return (struct cursor){.rest = bytes, .swap = cursor->swap, .failed = cursor->failed};
}

static inline uint64_t load_u64(const char *bytes, bool swap) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return swap ? bswap_64(value) : value;
}

static inline uint64_t cursor_u64(struct cursor *cursor) {
    struct span bytes = cursor_bytes(cursor, sizeof(uint64_t));
    return bytes.size ? load_u64(bytes.data, cursor->swap) : 0;
}

static inline uint32_t cursor_u32(struct cursor *cursor) {
    uint32_t value = 0;
    struct span bytes = cursor_bytes(cursor, sizeof value);
    if (bytes.size)
        memcpy(&value, bytes.data, sizeof value);
    return cursor->swap ? bswap_32(value) : value;
}

static inline uint16_t cursor_u16(struct cursor *cursor) {
    uint16_t value = 0;
    struct span bytes = cursor_bytes(cursor, sizeof value);
    if (bytes.size)
        memcpy(&value, bytes.data, sizeof value);
    return cursor->swap ? bswap_16(value) : value;
}

/* The text up to the next NUL, which is taken too. */
static inline struct span cursor_string(struct cursor *cursor) {
    return span_cut(&cursor->rest, '\0');
}

/* A 32-bit size, and then text that is padded to it. */
static inline struct span cursor_sized_string(struct cursor *cursor) {
    struct span text = cursor_bytes(cursor, cursor_u32(cursor));
    return span_cut(&text, '\0');
}
