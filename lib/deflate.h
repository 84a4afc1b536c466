/* Packs bytes in gzip's format. */
#pragma once

#include "lib/buffer.h"

/* Appends one member. It favours speed over size. */
void deflate_gzip(struct buffer *out, struct span bytes);
