/* Bytes as text. */
#pragma once

#include "lib/base/buffer.h"

/* Appends them with no padding. */
void base64_add(struct buffer *out, struct span bytes);
