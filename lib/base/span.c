#include "lib/base/span.h"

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

bool span_all(struct span span, bool (*test)(char)) {
    for (size_t i = 0; i < span.size; i++)
        if (!test(span.data[i]))
            return false;
    return span.size > 0;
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

bool span_to_hex(struct span span, uint64_t *value) {
    span_eat(&span, SPAN("0x"));
    uint64_t sum = 0;
    for (size_t i = 0; i < span.size; i++) {
        char c = span.data[i];
        if (!is_hex_digit(c) || sum >> 60)
            return false;
        sum = sum << 4 | (uint64_t)(is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10);
    }
    *value = sum;
    return span.size > 0;
}
