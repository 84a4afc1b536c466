/*
 * Preload this to make things go wrong at a chosen moment.
 *   FAIL_ALLOCATION=N    fails the Nth allocation, and writes who asked for it to the file `failed`
 *   SHORTEN=FILE         halves the file, just after it is first read or mapped
 *   SHORTEN_MAPPED=FILE  the same, but only after it is mapped
 *   NO_MAPPING=1         refuses to map files, as some file systems do
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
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

/* The wrapped function that this thread is in, or NULL. */
static _Thread_local const char *inside __attribute__((tls_model("initial-exec")));

int regcomp(regex_t *regex, const char *pattern, int flags) {
    int (*next)(regex_t *, const char *, int) = dlsym(RTLD_NEXT, "regcomp");
    inside = "regcomp";
    int status = next(regex, pattern, flags);
    inside = NULL;
    return status;
}

int tep_parse_event(void *tep, const char *text, unsigned long size, const char *system);
int tep_parse_event(void *tep, const char *text, unsigned long size, const char *system) {
    __typeof__(tep_parse_event) *next = dlsym(RTLD_NEXT, "tep_parse_event");
    inside = "tep_parse_event";
    int status = next(tep, text, size, system);
    inside = NULL;
    return status;
}

/* Writes the name of the wrapped function, or else of the file that holds the address CALLER. */
static void report_failure(const void *caller) {
    Dl_info place;
    const char *name = dladdr(caller, &place) ? basename(place.dli_fname) : "unknown";
    name = inside ? inside : name;
    int fd = creat("failed", 0600);
    if (write(fd, name, strlen(name)) < 0)
        abort();
    close(fd);
}

static bool must_fail(const void *caller) {
    static atomic_long count;
    const char *wanted = getenv("FAIL_ALLOCATION");
    if (!wanted || ++count != strtol(wanted, NULL, 10))
        return false;
    report_failure(caller);
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return must_fail(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return must_fail(__builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    return must_fail(__builtin_return_address(0)) ? NULL : __libc_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return must_fail(__builtin_return_address(0)) ? NULL : __libc_memalign(alignment, size);
}

static void shorten(int fd, const char *variable) {
    static atomic_bool done;
    const char *path = getenv(variable);
    struct stat named, open;
    if (path && stat(path, &named) == 0 && fstat(fd, &open) == 0 && named.st_ino == open.st_ino &&
        !atomic_exchange(&done, true) && truncate(path, named.st_size / 2) != 0)
        abort();
}

ssize_t read(int fd, void *to, size_t size) {
    ssize_t got = syscall(SYS_read, fd, to, size);
    if (got > 0)
        shorten(fd, "SHORTEN");
    return got;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    void *(*next)(void *, size_t, int, int, int, off_t) = dlsym(RTLD_NEXT, "mmap");
    if (fd >= 0 && getenv("NO_MAPPING")) {
        errno = ENODEV;
        return MAP_FAILED;
    }
    void *mapped = next(address, size, protection, flags, fd, offset);
    shorten(fd, "SHORTEN");
    shorten(fd, "SHORTEN_MAPPED");
    return mapped;
}
