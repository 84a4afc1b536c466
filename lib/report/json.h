/* Any bytes as a JSON string. */
#pragma once

#include "lib/base/buffer.h"

/* Appends the text in quotes. Invalid UTF-8 becomes U+FFFD, and control characters are escaped. */
void json_add_string(struct buffer *out, struct span text);
