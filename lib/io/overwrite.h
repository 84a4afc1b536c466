/* Keeps a run from replacing a file that it reads. Files are told apart by inode, not by name. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "lib/base/error.h"

/* What a file holds, as a set of these. Folded text can hold all but the last. */
enum holding {
    HOLDS_STACKS = 1,
    HOLDS_TIMES = 2,
    HOLDS_HEADER = 4,
    HOLDS_ORIGIN = 8, /* What --describe adds to the header. */
    HOLDS_OTHER = 16,
};

/* Names the file that the result will replace. PATH is borrowed, and need not exist. */
void overwrite_watch(const char *path);

/* These record that a file is an input of this run. Any thread may call them. PATH may be NULL. */
void overwrite_note_input(const struct stat *file, unsigned holds);
void overwrite_note_path(const char *path);

/* Fails if the watched file was an input, unless the result KEEPS all that it holds. */
MUST_CHECK struct error *overwrite_check(unsigned keeps);
