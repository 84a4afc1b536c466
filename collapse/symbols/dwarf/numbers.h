/* DWARF's ways to write a number. As with any cursor, reading past the end gives 0 and fails. */
#pragma once

#include "lib/base/cursor.h"

static inline void cursor_fail(struct cursor *cursor) {
    cursor_bytes(cursor, UINT64_MAX);
}

/* A cursor from OFFSET to the end of SECTION. It has failed if the offset is outside. */
static inline struct cursor cursor_at(struct span section, uint64_t offset, bool swap) {
    struct cursor cursor = {.rest = section, .swap = swap};
    cursor_bytes(&cursor, offset);
    return cursor;
}

static inline uint8_t cursor_u8(struct cursor *cursor) {
    struct span bytes = cursor_bytes(cursor, 1);
    return bytes.size ? (uint8_t)bytes.data[0] : 0;
}

/* An unsigned number of 0 to 4 or of 8 bytes. Bytes of any other count are skipped. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, uint64_t size) {
    switch (size) {
    case 1:
        return cursor_u8(cursor);
    case 2:
        return cursor_u16(cursor);
    case 3: {
        uint64_t first = cursor_u16(cursor), last = cursor_u8(cursor);
        bool is_little_endian = cursor->swap != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
        return is_little_endian ? first | last << 16 : first << 8 | last;
    }
    case 4:
        return cursor_u32(cursor);
    case 8:
        return cursor_u64(cursor);
    default:
        cursor_bytes(cursor, size);
        return 0;
    }
}

/* LEB128: seven bits in each byte, the lowest first. Bits past the 64th are dropped. */
static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed) {
    uint64_t value = 0;
    for (uint64_t shift = 0;;) {
        uint8_t byte = cursor_u8(cursor);
        if (shift < 64)
            value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
        if (!(byte & 0x80))
            return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
    }
}

static inline uint64_t cursor_uleb(struct cursor *cursor) {
    if (__builtin_expect(cursor->rest.size && !(cursor->rest.data[0] & 0x80), 1))
        return cursor_u8(cursor);
    return cursor_leb128(cursor, false);
}

/* In two's complement, so that adding it to an unsigned number gives the right sum. */
static inline uint64_t cursor_sleb(struct cursor *cursor) {
    return cursor_leb128(cursor, true);
}

/* A string in place, or NULL if it has no NUL. */
static inline const char *cursor_c_string(struct cursor *cursor) {
    const char *start = cursor->rest.data, *end = span_find(cursor->rest, '\0');
    cursor_bytes(cursor, end ? (uint64_t)(end - start) + 1 : UINT64_MAX);
    return end ? start : NULL;
}

/* Takes a table that starts with its length, whose form says how wide its offsets are. */
static inline struct cursor cursor_table(struct cursor *cursor, uint8_t *offset_size) {
    uint64_t length = cursor_u32(cursor);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    return cursor_part(cursor, length == UINT32_MAX ? cursor_u64(cursor) : length);
}
