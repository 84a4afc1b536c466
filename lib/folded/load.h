/* Reads an input of a program that takes folded text. A named file in another format is folded
 * first. */
#pragma once

#include "lib/folded/folded_read.h"

/* PATH may be "-". FOLD_OPTIONS, which ends with NULL, is for the stackfold beside this program. */
MUST_CHECK struct error *load_profile(struct folded_reader *reader, const char *path,
                                      const char *const *fold_options, struct messages *messages);
