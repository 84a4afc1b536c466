/* Small text files that a graph depends on: palette.map and the file of --nameattr. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/io/damage.h"
#include "lib/io/messages.h"

/* Appends the whole file, decoded as any input is. */
MUST_CHECK struct error *side_file_read(struct buffer *out, const char *path,
                                        struct messages *messages);
