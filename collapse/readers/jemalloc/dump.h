/* The text of a jemalloc heap profile, raw or with a table of symbols in front. */
#pragma once

#include "collapse/locations/maps.h"
#include "lib/base/id_map.h"
#include "lib/io/chunks.h"

enum heap_value { INUSE_OBJECTS, INUSE_SPACE, ALLOC_OBJECTS, ALLOC_SPACE, HEAP_VALUES };

struct heap_record {
    size_t first; /* Among the addresses, which come leaf first. */
    size_t depth;
    uint64_t values[HEAP_VALUES]; /* As sampled. */
    bool has_total;
    bool has_rows;
};

/* All zeros is an empty one. */
struct heap_dump {
    uint64_t interval;
    struct heap_record totals;
    VECTOR(struct heap_record) records;
    VECTOR(uint64_t) addresses;
    struct id_map symbol_addresses;
    VECTOR(struct span) symbols;
    struct arena text;
    struct maps maps;
    bool is_symbolized;
};

void heap_dump_deinit(struct heap_dump *dump);

/* Its mapped libraries become MODULES. */
MUST_CHECK struct error *heap_dump_read(struct heap_dump *dump, struct input *input,
                                        struct modules *modules);
