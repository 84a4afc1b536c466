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
    fprintf(stderr, "%s: out of memory; raise the limit, or give it a part of the input\n",
            program_invocation_short_name);
    temporary_remove_all();
    /* Other threads may be running, so exit handlers must not. */
    _exit(2);
}

static void *checked(void *block) {
    if (!block)
        out_of_memory();
    return block;
}

/* The C library maps a block this large on its own, so the advice may cover all of its pages. */
static void *with_huge_pages(void *block, size_t size) {
    if (size >= 2 * HUGE_PAGE) {
        size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)block - into_page, into_page + malloc_usable_size(block), MADV_HUGEPAGE);
    }
    return block;
}

void *xmalloc(size_t size) {
    return checked(malloc(MAX(size, 1)));
}

void *xmalloc_huge(size_t size) {
    void *block = checked(aligned_alloc(HUGE_PAGE, size));
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

void *xcalloc(size_t count, size_t size) {
    return with_huge_pages(checked(calloc(MAX(count, 1), size)), count * size);
}

void *xreallocarray(void *block, size_t count, size_t size) {
    return with_huge_pages(checked(reallocarray(block, MAX(count, 1), size)), count * size);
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
