/* Reads the inputs of a program that takes folded text. Any other format is folded first. */
#pragma once

#include "lib/base/string_list.h"
#include "lib/folded/folded_read.h"

struct load_options {
    const char *const *needed; /* What the program needs of stackfold. It ends with NULL. */
    /* What the user asks of stackfold. With any, folded text goes through it too. */
    const string_list *given;
    struct messages *messages;
};

/* PATH may be "-". */
MUST_CHECK struct error *load_profile(struct folded_reader *reader, const char *path,
                                      struct load_options options);

/* Loads each of PATHS, and then settles whether they are a differential. */
MUST_CHECK struct error *load_profiles(struct folded_reader *reader, const string_list *paths,
                                       struct load_options options, bool *differential);
