/* A frame in perf script text, `ADDRESS SYMBOL+0xOFFSET (DSO)`, and the source line after it. */
#pragma once

#include "collapse/locations/raw_frame.h"

struct frame_line {
    struct raw_frame frame;
    uint64_t offset; /* Into the symbol. */
    bool has_offset;
};

/* Only the address is required. The result points into TEXT. */
bool frame_line_parse(struct span text, struct frame_line *parsed);

/* Whether the text ends in a `(DSO)`, and not just in the arguments of a function. */
bool frame_line_has_dso(struct span text);

/* Applies the `  file.c:12` line that follows a frame. Sets its source only if KEEP. */
void frame_line_add_source(struct frame_line *parsed, struct span line, bool keep);

/* Removes the fields, such as registers, that follow the dso of a frame inside a heading. */
struct span frame_line_without_trailer(struct span text);

/* Removes only those that cannot be a path, and so serves for the end of a source line too. */
struct span frame_line_without_numbers(struct span text);

/* Removes what -F +data_page_size and +code_page_size add, with the blank before each. */
struct span frame_line_without_page_sizes(struct span text);

/* Whether a line holds such fields, which after a call stack take the place of the blank line. */
bool frame_line_is_trailer(struct span line);
