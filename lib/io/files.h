/* Opening the paths that a recording names, which may be anything. */
#pragma once

#include <sys/stat.h>

#include "lib/base/buffer.h"

/* Returns -1 unless the path is a regular file that can be read. */
int file_open_regular(const char *path, struct stat *status);

/* The same, as if the folder ROOT were `/`: no link and no `..` leaves it. ROOT may be NULL. */
int file_open_regular_in(const char *root, const char *path, struct stat *status);

/* These append the whole of a regular file. */
bool file_read_regular(const char *path, struct buffer *out);
bool file_read_regular_in(const char *root, const char *path, struct buffer *out);

/* Fills TO from that offset, unless the file ends or fails first. Returns how much it read. */
size_t file_read_at(int fd, void *to, size_t size, uint64_t offset);

/* A file's time in nanoseconds since 1970. Times before then and after 2255 are moved inside. */
static inline int64_t file_nanoseconds(int64_t seconds, int64_t nanoseconds) {
    return MIN(MAX(seconds, 0), 9000000000) * 1000000000 + nanoseconds;
}
