/*
 * No library sees an allocation fail. Some crash if one does (regcomp, libdw), and others pass it
 * off as bad input or as a missing name. So the programs define malloc and its kin, which call the
 * real ones and end the run with a message.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#include "lib/base/alloc.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)

/* A sanitizer must be the one to define them. */
void *try_realloc(void *block, size_t size) {
    return realloc(block, size);
}

#else

static void *(*real_malloc)(size_t), *(*real_calloc)(size_t, size_t),
    *(*real_realloc)(void *, size_t);

/* The first call comes before there is a second thread. An old dlsym allocates, and copes without.
 */
static bool find_real_ones(void) {
    static bool started;
    if (!started) {
        started = true;
        real_malloc = dlsym(RTLD_NEXT, "malloc");
        real_calloc = dlsym(RTLD_NEXT, "calloc");
        real_realloc = dlsym(RTLD_NEXT, "realloc");
    }
    return real_realloc != NULL;
}

static void *checked(void *block, bool wanted) {
    if (!block && wanted)
        out_of_memory();
    return block;
}

void *malloc(size_t size) {
    return find_real_ones() ? checked(real_malloc(size), size) : NULL;
}

void *calloc(size_t count, size_t size) {
    return find_real_ones() ? checked(real_calloc(count, size), count && size) : NULL;
}

void *try_realloc(void *block, size_t size) {
    return find_real_ones() ? real_realloc(block, size) : NULL;
}

void *realloc(void *block, size_t size) {
    return checked(try_realloc(block, size), size);
}

#endif
