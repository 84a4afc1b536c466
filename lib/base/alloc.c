#include "lib/base/alloc.h"

#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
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
 * A page fault costs as much as copying 20 kB, so blocks from the first size on get huge pages.
 * Up to the second they are aligned to one, and move by copying. The C library maps larger blocks
 * on their own, and grows them without a copy.
 */
enum { MEDIUM_BLOCK = HUGE_PAGE, LARGE_BLOCK = 4 * HUGE_PAGE };

static bool is_medium(size_t size) {
    return size >= MEDIUM_BLOCK && size <= LARGE_BLOCK;
}

/*
 * Left alone, the C library soon puts medium blocks on its heap, and keeps them once they are
 * freed. It also grows the heap of a thread page by page, with a system call for each.
 */
void alloc_init(void) {
    mallopt(M_MMAP_THRESHOLD, MEDIUM_BLOCK);
    mallopt(M_TOP_PAD, 2 * LARGE_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 2 * MEDIUM_BLOCK);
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

void *xmalloc_huge(size_t size) {
    size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *block = checked(aligned_alloc(HUGE_PAGE, size));
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

void *xcalloc(size_t count, size_t size) {
    size_t total = total_size(count, size);
    return is_medium(total) ? memset(xmalloc_huge(total), 0, total)
                            : advise_if_large(checked(calloc(1, total)), total);
}

void *xreallocarray(void *block, size_t count, size_t size) {
    size_t total = total_size(count, size),
           old = total < MEDIUM_BLOCK ? 0 : malloc_usable_size(block);
    if (total < MEDIUM_BLOCK || old > LARGE_BLOCK + HUGE_PAGE)
        return advise_if_large(checked(realloc(block, total)), total);
    if (total <= old)
        return block;
    void *grown = is_medium(total) ? xmalloc_huge(total) : advise_if_large(xmalloc(total), total);
    if (block)
        memcpy(grown, block, old);
    free(block);
    return grown;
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
    /* One that has grown this far is likely to go on, and would be copied at each step. */
    if (items && is_medium(total_size(*capacity, item_size)))
        *capacity = LARGE_BLOCK / item_size + 1;
    return xreallocarray(items, *capacity, item_size);
}
