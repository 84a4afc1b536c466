#include "lib/formats/json_memory.h"

#include <stdlib.h>

#include "lib/base/alloc.h"

static void *reallocate(void *context, void *memory, size_t size) {
    (void)context;
    return xreallocarray(memory, size, 1);
}

static void *allocate(void *context, size_t size) {
    return reallocate(context, NULL, size);
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

yajl_alloc_funcs json_allocator(void) {
    return (yajl_alloc_funcs){.malloc = allocate, .realloc = reallocate, .free = release};
}
