#include "lib/io/files.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/io/overwrite.h"

enum { READ_SIZE = 1 << 20, LARGEST_SIZE_HINT = 256 << 20 };

int file_open_regular(const char *path, struct stat *status) {
    /* Merely opening a device can have effects, so look first, and again in case it changed. */
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return -1;
    overwrite_note_input(status, HOLDS_OTHER);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
        return fd;
    close(fd);
    return -1;
}

int file_open_regular_in(const char *root, const char *path, struct stat *status) {
    if (!root)
        return file_open_regular(path, status);
    int folder = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    /* O_PATH finds the file without opening it, as it may be a device. */
    struct open_how how = {.flags = O_PATH | O_CLOEXEC,
                           .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
    int found = (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
    close(folder);
    if (found < 0)
        return -1;
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", found);
    int fd = file_open_regular(link, status);
    close(found);
    return fd;
}

bool file_read_regular(const char *path, struct buffer *out) {
    return file_read_regular_in(NULL, path, out);
}

bool file_read_regular_in(const char *root, const char *path, struct buffer *out) {
    struct stat status;
    int fd = file_open_regular_in(root, path, &status);
    if (fd < 0)
        return false;
    /* Files in /proc claim to be empty, so the size is only a hint. */
    buffer_reserve(out, (size_t)MIN(status.st_size, LARGEST_SIZE_HINT) + READ_SIZE);
    ssize_t got;
    while ((got = read(fd, buffer_reserve(out, READ_SIZE), READ_SIZE)) > 0)
        out->size += (size_t)got;
    close(fd);
    return got == 0;
}

size_t file_read_at(int fd, void *to, size_t size, uint64_t offset) {
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(fd, (char *)to + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (!got || errno != EINTR)
            break;
    }
    return done;
}
