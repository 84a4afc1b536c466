/* Writes a POSIX or RE2 pattern in PCRE2's syntax, with callouts. Many errors are left to PCRE2. */
#pragma once

#include "lib/base/buffer.h"

/* The numbers of callouts. Those between these two name the points whose visits are remembered. */
enum { ONLY_COUNT = 0, END_OF_PATTERN = 255 };

struct pcre_pattern {
    struct buffer text; /* The caller frees it. */
    size_t points;      /* How many callouts have their visits remembered. */
    const char *problem;
    bool is_too_large;
};

struct pcre_pattern syntax_translate(struct span pattern, bool is_re2);
