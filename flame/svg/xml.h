/* Any bytes as well-formed XML text. */
#pragma once

#include "lib/base/buffer.h"

/* Appends text for an element or a double-quoted attribute. What XML forbids becomes U+FFFD. */
void xml_add_text(struct buffer *out, struct span text);

/* The same for text that its author may have escaped already: valid references are kept. */
void xml_add_escaped(struct buffer *out, struct span text);

/* Rewrites the buffer from START on with references for all that is not ASCII. */
void xml_make_ascii(struct buffer *out, size_t start);
