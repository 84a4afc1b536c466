/* The optional first line of folded text: `# flamekit event=E unit=U samples=N total=W`. */
#pragma once

#include "lib/profile/profile.h"

/* All zeros is no header. */
struct header {
    struct measure measure;
    struct time_base time_base;
    struct origin origin;
};

void header_deinit(struct header *header);
bool header_is_line(struct span line);

/* Adds to what the header holds. Fails on a second unit or a sum past the limit. */
MUST_CHECK struct error *header_add_line(struct header *header, struct span line);

/* Appends the line, with its newline. */
void header_format(const struct header *header, struct buffer *out);
