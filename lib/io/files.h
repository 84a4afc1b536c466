/* Opening the paths that a recording names, which may be anything. */
#pragma once

#include <sys/stat.h>

#include "lib/base/buffer.h"

/* Returns -1 unless the path is a regular file that can be read. */
int file_open_regular(const char *path, struct stat *status);

/* Appends the whole of a regular file. */
bool file_read_regular(const char *path, struct buffer *out);
