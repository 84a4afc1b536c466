/*
 * What a child stackfold sends its parent in place of folded text: each name once, and stacks as
 * ids. It is in this machine's byte order, and is never stored.
 */
#pragma once

#include "lib/folded/folded_read.h"
#include "lib/io/output.h"

MUST_CHECK struct error *packed_write(struct profile *profile, const struct header *header,
                                      struct output *output);

bool packed_recognise(struct input *input);

/* Has the effect of folded_read on the same profile as text, and keeps each run's thread. */
MUST_CHECK struct error *packed_read(struct folded_reader *reader, struct input *input);
