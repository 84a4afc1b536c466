/* The grammar of one line of folded text. */
#pragma once

#include "lib/profile/weight.h"

enum folded_kind {
    FOLDED_NOTHING, /* A blank line or a comment. */
    FOLDED_HEADER,
    FOLDED_HEADING, /* Words with no count: a heading row if it comes first, and else damage. */
    FOLDED_BAD,
    FOLDED_DATA,
};

struct folded_line {
    struct span text; /* The stack of a data line, or a header line whole. */
    weight_t count;
    struct span count_text; /* With the blanks before it. */
    bool rounded;
    bool is_protected; /* The stack is in quotes because it could not be read without them. */
    /*
     * Another number stands before the count. Only the whole input shows whether it is a
     * differential's first count or part of a name.
     */
    bool has_pair;
    weight_t first_count;
    const char *cause; /* Why a line has no count. */
};

/* LINE comes without its newline. If a spreadsheet quoted it, the result points into SCRATCH. */
enum folded_kind folded_line_parse(struct span line, struct folded_line *parsed,
                                   struct buffer *scratch);

/* Whether a line that starts with this stack would be read as a comment or as another stack. */
bool folded_stack_needs_quotes(struct span stack);

/* Removes a last word that is a count, with the blanks before it. */
enum weight_syntax folded_cut_count(struct span *text, weight_t *count);
