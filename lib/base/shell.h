/* Commands that are printed for the user to run. */
#pragma once

#include "lib/base/buffer.h"

/* Appends a space and WORD, in quotes if a shell would read anything into it. */
void shell_add_word(struct buffer *out, struct span word);
