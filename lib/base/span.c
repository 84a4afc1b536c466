#include "lib/base/span.h"

#include "lib/base/scan.h"

#include <endian.h>

const char *span_search(struct span span, struct span part) {
    enum { MOST_TRIES = 8 }; /* After these, memmem keeps the time linear. */
    for (int tries = 0; part.size && tries < MOST_TRIES; tries++) {
        const char *start = span_find(span, part.data[0]);
        if (!start)
            return NULL;
        span = span_between(start, span_end(span));
        if (span.size >= part.size && start[part.size - 1] == span_last(part) &&
            span_starts(span, part))
            return start;
        span = span_skip(span, 1);
    }
    return span.size ? memmem(span.data, span.size, part.data, part.size) : NULL;
}

struct span span_cut_word(struct span *rest) {
    struct span text = span_trim_start(*rest);
    size_t size = 0;
    while (size < text.size && !is_blank(text.data[size]))
        size++;
    *rest = span_skip(text, size);
    return span_head(text, size);
}

struct span span_cut_last_word(struct span *rest) {
    struct span text = span_trim_end(*rest);
    size_t start = text.size;
    while (start && !is_blank(text.data[start - 1]))
        start--;
    *rest = span_head(text, start);
    return span_skip(text, start);
}

int span_compare(struct span a, struct span b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

struct span span_basename(struct span path) {
    const char *slash = span_find_last(path, '/');
    return slash ? span_between(slash + 1, span_end(path)) : path;
}

bool span_to_decimal(struct span span, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < span.size; i++)
        if (!is_digit(span.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, (uint64_t)(span.data[i] - '0'), &sum))
            return false;
    *value = sum;
    return span.size > 0;
}

static uint64_t each_byte(uint8_t byte) {
    return byte * (UINT64_MAX / 0xff);
}

/* Sets the high bit of each byte that is from LOW to HIGH. No byte may have it set already. */
static uint64_t bytes_between(uint64_t bytes, uint8_t low, uint8_t high) {
    return (bytes + each_byte(0x80 - low)) & ~(bytes + each_byte(0x7f - high));
}

/* Appends eight hexadecimal digits to *SUM at once, or returns false if they are not all digits. */
static bool add_eight_digits(const char *digits, uint64_t *sum) {
    uint64_t bytes;
    memcpy(&bytes, digits, sizeof bytes);
    bytes = be64toh(bytes);
    uint64_t high = each_byte(0x80);
    uint64_t letters = bytes_between(bytes | each_byte(0x20), 'a', 'f') & high;
    bool valid = !(bytes & high) && ((bytes_between(bytes, '0', '9') & high) | letters) == high;
    bytes = (bytes & each_byte(0xf)) + (letters >> 7) * 9;
    bytes = (bytes | bytes >> 4) & UINT64_C(0x00ff00ff00ff00ff);
    bytes = (bytes | bytes >> 8) & UINT64_C(0x0000ffff0000ffff);
    *sum = *sum << 32 | (uint32_t)(bytes | bytes >> 16);
    return valid;
}

bool span_to_hex(struct span span, uint64_t *value) {
    span_eat(&span, SPAN("0x"));
    while (span.size > 2 * sizeof *value && span.data[0] == '0')
        span = span_skip(span, 1);
    uint64_t sum = 0;
    bool valid = span.size && span.size <= 2 * sizeof *value;
    for (; valid && span.size >= 8; span = span_skip(span, 8))
        valid = add_eight_digits(span.data, &sum);
    /* Digits and letters mix at random, so this has no branch to tell them apart. */
    for (size_t i = 0; valid && i < span.size; i++) {
        unsigned c = (unsigned char)span.data[i];
        valid = (c - '0' < 10) | ((c | 0x20) - 'a' < 6);
        sum = sum << 4 | ((c & 0xf) + 9 * (c >> 6));
    }
    if (valid)
        *value = sum;
    return valid;
}

size_t span_shared_end(struct span a, struct span b) {
    return scan_shared_back(span_end(a), span_end(b), a.size < b.size ? a.size : b.size);
}
