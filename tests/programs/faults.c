/*
 * Preload this to make things go wrong at a chosen moment.
 *   FAIL_ALLOCATION=N  fails the Nth allocation, and creates the file `failed`
 *   SHORTEN=FILE       halves the file, just after it is first read or mapped
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

static bool must_fail(void) {
    static atomic_long count;
    const char *wanted = getenv("FAIL_ALLOCATION");
    if (!wanted || ++count != strtol(wanted, NULL, 10))
        return false;
    close(creat("failed", 0600));
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return must_fail() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return must_fail() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    return must_fail() ? NULL : __libc_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return must_fail() ? NULL : __libc_memalign(alignment, size);
}

static void shorten(int fd) {
    static atomic_bool done;
    const char *path = getenv("SHORTEN");
    struct stat named, open;
    if (path && stat(path, &named) == 0 && fstat(fd, &open) == 0 && named.st_ino == open.st_ino &&
        !atomic_exchange(&done, true) && truncate(path, named.st_size / 2) != 0)
        abort();
}

ssize_t read(int fd, void *to, size_t size) {
    ssize_t got = syscall(SYS_read, fd, to, size);
    if (got > 0)
        shorten(fd);
    return got;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    void *(*next)(void *, size_t, int, int, int, off_t) = dlsym(RTLD_NEXT, "mmap");
    void *mapped = next(address, size, protection, flags, fd, offset);
    shorten(fd);
    return mapped;
}
