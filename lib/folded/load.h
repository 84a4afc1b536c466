/* Reads the inputs of a program that takes folded text. Any other format is folded first. */
#pragma once

#include "lib/base/string_list.h"
#include "lib/folded/folded_read.h"

/* PATH may be "-". FOLD_OPTIONS, which ends with NULL, is for the stackfold beside this program. */
MUST_CHECK struct error *load_profile(struct folded_reader *reader, const char *path,
                                      const char *const *fold_options, struct messages *messages);

/* Loads each of PATHS, and then settles whether they are a differential. */
MUST_CHECK struct error *load_profiles(struct folded_reader *reader, const string_list *paths,
                                       const char *const *fold_options, struct messages *messages,
                                       bool *differential);
