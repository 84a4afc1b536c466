#include "lib/base/alloc.h"

#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/base/temporary.h"

void out_of_memory(void) {
    temporary_remove_all();
    fprintf(stderr, "%s: out of memory; raise the limit, or give it a part of the input\n",
            program_invocation_short_name);
    /* Other threads may be running, so exit handlers must not. */
    _exit(2);
}

static void *checked(void *block) {
    if (!block)
        out_of_memory();
    return block;
}

/*
 * Only blocks beyond this size get huge pages. Some virtual machines hand free ones back to their
 * host, and getting them again costs a short run far more than it gains; see docs/performance.md.
 */
enum { LARGE_BLOCK = 4 * HUGE_PAGE };

/*
 * Left alone, the C library soon puts blocks of megabytes on its heap, where they grow by copying
 * and are kept once they are freed. It also grows the heap of a thread page by page, with a system
 * call for each.
 */
void alloc_init(void) {
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE);
    mallopt(M_TOP_PAD, 8 * HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 2 * HUGE_PAGE);
}

/* The advice must cover the whole mapping, which could not grow if it were split. */
static void *advise_if_large(void *block, size_t size) {
    if (size > LARGE_BLOCK) {
        size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - into_page, into_page + malloc_usable_size(block), MADV_HUGEPAGE);
    }
    return block;
}

static size_t total_size(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        out_of_memory();
    return MAX(total, 1);
}

void *xmalloc(size_t size) {
    return checked(malloc(MAX(size, 1)));
}

void *xcalloc(size_t count, size_t size) {
    size_t total = total_size(count, size);
    return advise_if_large(checked(calloc(1, total)), total);
}

void *xreallocarray(void *block, size_t count, size_t size) {
    size_t total = total_size(count, size);
    return advise_if_large(checked(realloc(block, total)), total);
}

char *xstrndup(const char *text, size_t size) {
    return checked(strndup(size ? text : "", size));
}

char *xvasprintf(const char *format, va_list arguments) {
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *xasprintf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    return text;
}

void *vector_grow(void *items, size_t *capacity, size_t total, size_t item_size) {
    *capacity = MAX(total, MAX(*capacity * 2, 8));
    return xreallocarray(items, *capacity, item_size);
}
