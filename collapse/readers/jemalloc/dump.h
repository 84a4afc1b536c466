/* The text of a jemalloc heap profile, raw or with a table of symbols in front. */
#pragma once

#include "collapse/locations/maps.h"
#include "lib/base/id_map.h"
#include "lib/base/names.h"
#include "lib/io/chunks.h"

enum heap_value { INUSE_OBJECTS, INUSE_SPACE, ALLOC_OBJECTS, ALLOC_SPACE, HEAP_VALUES };

/* The sums of all the records that have one stack, as they would be without sampling. */
struct heap_sums {
    uint64_t values[HEAP_VALUES];
};

/* All zeros is an empty one. */
struct heap_dump {
    struct names stacks;           /* Each distinct stack, as the bytes of its addresses. */
    VECTOR(struct heap_sums) sums; /* By stack. */
    struct id_map symbol_addresses;
    VECTOR(struct span) symbols;
    struct arena text;
    struct maps maps;
    uint64_t vdso; /* Its address, which tells one run of a program from another, or 0. */
    bool is_symbolized;
};

void heap_dump_deinit(struct heap_dump *dump);

static inline size_t heap_stack_depth(struct span stack) {
    return stack.size / sizeof(uint64_t);
}

/* The leaf is at position 0. */
static inline uint64_t heap_stack_address(struct span stack, size_t position) {
    uint64_t address;
    memcpy(&address, stack.data + position * sizeof address, sizeof address);
    return address;
}

/* An input of one dump or of several. Set the input of its lines and zero the rest. */
struct heap_dump_stream {
    struct line_reader lines;
    struct span next; /* The first line of the next dump. It is empty after the last. */
};

/* Reads the next dump. Its mapped libraries become MODULES. */
MUST_CHECK struct error *heap_dump_read(struct heap_dump *dump, struct heap_dump_stream *stream,
                                        struct modules *modules);
