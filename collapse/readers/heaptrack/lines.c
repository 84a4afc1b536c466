#include "collapse/readers/heaptrack/lines.h"

enum { MOST_DIGITS = 7 };

/* Moves *AT past the line, which ends in a newline before END. */
static inline uint32_t scan_line(const char **at, const char *end) {
    /* A digit's value plus one. */
    static const uint8_t digits[256] = {['0'] = 1, 2,  3,          4,  5,  6,  7,  8,
                                        9,         10, ['a'] = 11, 12, 13, 14, 15, 16};
    const char *line = *at;
    if ((line[0] == '+' || line[0] == '-') && line[1] == ' ') {
        uint32_t kind = 0;
        const char *next = line + 2;
        for (unsigned digit; (digit = digits[(uint8_t)*next]); next++)
            kind = kind * 16 + digit - 1;
        if (*next == '\n' && (size_t)(next - line - 3) < MOST_DIGITS) {
            *at = next + 1;
            return kind;
        }
    }
    *at = span_find(span_between(line, end), '\n') + 1;
    return NO_ID;
}

void log_lines_split(log_lines *lines, struct span text) {
    const char *last_newline = span_find_last(text, '\n');
    const char *at = text.data, *end = last_newline ? last_newline + 1 : at;
    log_lines found = {.items = lines->items, .capacity = lines->capacity};
    while (at != end) {
        struct log_line *line = VECTOR_PUSH(found);
        line->start = (uint32_t)(at - text.data);
        line->kind = scan_line(&at, end);
    }
    *VECTOR_PUSH(found) = (struct log_line){.start = (uint32_t)(end - text.data)};
    *lines = found;
}
