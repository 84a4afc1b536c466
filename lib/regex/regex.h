/* Regular expressions, matched by PCRE2 with a bound on the work. One thread at a time. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/span.h"

enum regex_syntax {
    REGEX_EXTENDED, /* POSIX's, on bytes, with glibc's \1, \<, \>, \b, \w and \s. */
    REGEX_RE2,      /* Go's, on text that must be valid UTF-8. */
};

/* The whole match and the groups \1 to \9. */
enum { REGEX_GROUPS = 10 };

struct regex;

/* Every error of this regex starts with LABEL, such as `--focus 'a.*b'`. It is copied. */
MUST_CHECK struct error *regex_create(struct regex **regex, struct span pattern,
                                      enum regex_syntax syntax, const char *label);
/* Takes NULL too. */
void regex_destroy(struct regex *regex);

size_t regex_group_count(const struct regex *regex);

/*
 * Says whether some part of TEXT matches. All searches with one regex share an allowance of work,
 * which grows with the text that they are given. They fail once it is spent.
 */
MUST_CHECK struct error *regex_test(struct regex *regex, struct span text, bool *matches);

/*
 * Finds the longest of the leftmost matches that start at FROM or later. A group that took no part
 * has NULL for its data, and so has GROUPS[0] if nothing matches.
 */
MUST_CHECK struct error *regex_find(struct regex *regex, struct span text, size_t from,
                                    struct span groups[REGEX_GROUPS]);
