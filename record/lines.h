/* Reads a text file of /proc line by line. */
#pragma once

#include <stdio.h>

#include "lib/base/buffer.h"

struct lines {
    FILE *file;
    char *text;
    size_t capacity;
};

/* FORMAT gives the path. A file that cannot be opened has no lines. */
PRINTF_LIKE(1, 2) struct lines lines_open(const char *format, ...);
void lines_close(struct lines *lines);

/* LINE has no newline, and is valid until the next call. */
bool lines_next(struct lines *lines, struct span *line);

static inline uint64_t hex_or_zero(struct span word) {
    uint64_t value = 0;
    return span_to_hex(word, &value) ? value : 0;
}

static inline uint64_t decimal_or_zero(struct span word) {
    uint64_t value = 0;
    return span_to_decimal(word, &value) ? value : 0;
}
