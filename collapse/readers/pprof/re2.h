/*
 * The patterns in a profile are RE2's, and match whole names. This translates those that have an
 * exact POSIX form, and refuses the rest, along with any that would take regcomp too long.
 */
#pragma once

#include <regex.h>

#include "lib/base/buffer.h"

/* All zeros is a pattern that matches nothing. */
struct re2 {
    regex_t regex;
    bool is_compiled;
    struct buffer name;
};

/* Returns NULL, or else what the pattern has that cannot be translated, such as "flags". */
const char *re2_compile(struct re2 *re2, struct span pattern);
void re2_deinit(struct re2 *re2);

bool re2_matches(struct re2 *re2, struct span name);
