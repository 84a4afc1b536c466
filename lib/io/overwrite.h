/* Keeps a run from replacing a file that it reads. Files are told apart by inode, not by name. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "lib/base/error.h"

/* Names the file that the result will replace. PATH is borrowed, and need not exist. */
void overwrite_watch(const char *path);

/* These record that a file is an input of this run. Any thread may call them. PATH may be NULL. */
void overwrite_note_input(const struct stat *file, bool is_folded_text);
void overwrite_note_path(const char *path);

/* Fails if the watched file was an input, unless both it and the result are folded text. */
MUST_CHECK struct error *overwrite_check(bool writes_folded_text);
