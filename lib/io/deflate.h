/* Packs bytes in gzip's format. */
#pragma once

#include "lib/base/buffer.h"

/* Appends one member. LEVEL is zlib's: 0 only stores, and 1 is the quickest that packs. */
void deflate_gzip(struct buffer *out, struct span bytes, int level);
