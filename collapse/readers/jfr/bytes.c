#include "collapse/readers/jfr/bytes.h"

#include "lib/base/utf8.h"

enum encoding { STRING_NULL, STRING_EMPTY, STRING_KEY, STRING_UTF8, STRING_UTF16, STRING_LATIN1 };

/* The JVM's own limit for a name. */
enum { LONGEST_STRING = 65535 };

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_BITS = 0x3ff };

/* Most of a recording is stacks, which are skipped far more often than they are read. */
void jfr_skip_numbers(struct jfr_cursor *cursor, uint64_t count) {
    while (count && !cursor->failed) {
        /* Counts the last bytes of numbers, a word at a time, until a number has nine bytes. */
        const uint8_t *at = cursor->at;
        unsigned open = 0; /* How many bytes of an unfinished number lie before AT. */
        for (; count > 8 && cursor->end - at >= 8; at += 8) {
            uint64_t ends = ~jfr_word(at) & JFR_HIGH_BITS;
            if (!ends || open + (unsigned)__builtin_ctzll(ends) / 8 >= 8)
                break;
            open = (unsigned)__builtin_clzll(ends) / 8;
            count -= (ends >> 7) * 0x0101010101010101 >> 56;
        }
        cursor->at = at - open;
        jfr_number(cursor);
        count--;
    }
}

static bool is_surrogate(uint32_t unit, uint32_t kind) {
    return (unit & ~(uint32_t)SURROGATE_BITS) == kind;
}

/* *HIGH holds the first half of a pair until the second comes. Half a pair is left out. */
static void add_unit(struct buffer *out, uint32_t unit, uint32_t *high) {
    if (is_surrogate(unit, LOW_SURROGATE) && *high)
        utf8_add(out, 0x10000 + ((*high & SURROGATE_BITS) << 10 | (unit & SURROGATE_BITS)));
    else if (!is_surrogate(unit, LOW_SURROGATE) && !is_surrogate(unit, HIGH_SURROGATE))
        utf8_add(out, unit);
    *high = is_surrogate(unit, HIGH_SURROGATE) ? unit : 0;
}

/* The JVM's UTF-8 spells a character past U+FFFF as two surrogates of three bytes each. */
static void add_utf8(struct buffer *out, struct span text) {
    uint32_t high = 0;
    for (const char *lead; (lead = span_find(text, '\xed')) && span_end(text) - lead >= 3;) {
        buffer_add(out, span_between(text.data, lead));
        add_unit(out, 0xd000 | (uint32_t)(lead[1] & 0x3f) << 6 | (uint32_t)(lead[2] & 0x3f), &high);
        text = span_between(lead + 3, span_end(text));
    }
    buffer_add(out, text);
}

bool jfr_string(struct jfr_cursor *cursor, struct buffer *out, uint64_t *key) {
    uint8_t encoding = jfr_byte(cursor);
    if (encoding == STRING_KEY) {
        *key = jfr_number(cursor);
        return false;
    }
    if (encoding > STRING_LATIN1)
        jfr_fail(cursor);
    uint32_t count = encoding >= STRING_UTF8 ? jfr_count(cursor) : 0, high = 0;
    if (count > LONGEST_STRING)
        out = NULL;
    if (encoding == STRING_UTF16 && !out) {
        jfr_skip_numbers(cursor, count);
    } else if (encoding == STRING_UTF8 || !out) {
        if (out)
            add_utf8(out, (struct span){(const char *)cursor->at, count});
        jfr_skip_bytes(cursor, count);
    } else {
        while (count--)
            add_unit(out,
                     encoding == STRING_UTF16 ? (uint16_t)jfr_number(cursor) : jfr_byte(cursor),
                     &high);
    }
    return true;
}
