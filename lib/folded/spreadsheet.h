/* Undoes what a spreadsheet certainly did to folded text, and points out what it may have done. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/io/damage.h"

/* If the line is quoted cells with tabs between, replaces OUT with it unquoted. */
bool spreadsheet_unquote(struct span line, struct buffer *out);

/* Whether a lone frame is the label of a row that sums the others. */
bool spreadsheet_is_total(struct span name);

/* Signs, in the lines of an input, of counts that mean something else. All zeros is none. */
struct spreadsheet_signs {
    struct damage grouped; /* 1.260, which may be over a thousand. */
    struct damage split;   /* A tab, and then more than a count: `about 12` or `1 260`. */
    bool has_header;       /* The input has a `# flamekit` line. */
    bool has_decimals;     /* Some count shows that points are not for thousands. */
    bool has_tabs;         /* Some count is a cell of its own. */
    bool has_ungrouped;    /* Some split count is not of three digits. */
};

/* COUNT has its leading blanks. */
void spreadsheet_see(struct spreadsheet_signs *signs, struct span stack, struct span count,
                     uint64_t line);

/* Adds PART, whose lines count from BASE. */
void spreadsheet_merge(struct spreadsheet_signs *signs, const struct spreadsheet_signs *part,
                       uint64_t base);

void spreadsheet_report(const struct spreadsheet_signs *signs, struct messages *messages,
                        const char *name);
