/* Extended regular expressions over frame names. Each is run once for each distinct name. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/string_list.h"
#include "lib/frames/frame_table.h"
#include "lib/io/messages.h"
#include "lib/regex/regex.h"

/*
 * Sets *MATCHES to an array, which the caller frees, that says by id whether any of the patterns
 * matches the frame. Only a pattern that holds `_\[` sees tags. OPTION is for the messages. A
 * pattern that matches nothing gets a note, unless MESSAGES is NULL.
 */
MUST_CHECK struct error *pattern_match(const char *option, const string_list *patterns,
                                       const struct frame_table *frames, struct messages *messages,
                                       bool **matches);

/* For a caller that gets its names one by one, or that needs to know where the matches are. */
MUST_CHECK struct error *pattern_compile(struct regex **regex, const char *option,
                                         const char *pattern);
MUST_CHECK struct error *pattern_test(struct regex *regex, const char *pattern,
                                      const struct frame *frame, bool *matches);
bool pattern_sees_tags(const char *pattern);

/* Only checks that the patterns are valid, before the input is read. */
MUST_CHECK struct error *pattern_check(const char *option, const string_list *patterns);
