#include "lib/io/files.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/io/overwrite.h"

enum { READ_SIZE = 1 << 20 };

int file_open_regular(const char *path, struct stat *status) {
    /* Merely opening a device can have effects, so look first, and again in case it changed. */
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return -1;
    overwrite_note_input(status, false);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
        return fd;
    close(fd);
    return -1;
}

bool file_read_regular(const char *path, struct buffer *out) {
    struct stat status;
    int fd = file_open_regular(path, &status);
    if (fd < 0)
        return false;
    ssize_t got;
    while ((got = read(fd, buffer_reserve(out, READ_SIZE), READ_SIZE)) > 0)
        out->size += (size_t)got;
    close(fd);
    return got == 0;
}
