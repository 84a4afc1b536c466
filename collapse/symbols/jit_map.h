/*
 * A perf map: a line of `START SIZE name` for each piece of code, in the order in which a runtime
 * generated them. It has no times, so its only clock is how many lines had been written.
 */
#pragma once

#include "collapse/symbols/elf/ranges.h"
#include "lib/base/arena.h"
#include "lib/base/span.h"

struct jit_map_line {
    uint64_t start;
    uint64_t end;
    const char *name;
};

/* All zeros is an empty map. */
struct jit_map {
    VECTOR(struct jit_map_line) lines;
    struct ranges ranges; /* Their values are positions among the lines. */
    struct arena names;
};

void jit_map_parse(struct jit_map *map, struct span text);
void jit_map_deinit(struct jit_map *map);

/* The lines that may describe code which was seen running at an address. */
struct jit_match {
    uint32_t line;  /* The earliest, or NO_ID if there is none. */
    uint32_t rival; /* The first later one that has another name, or NO_ID. */
    bool is_alone;  /* No other line ever held the address. */
};

/* At least WRITTEN lines had been written when the code was seen. */
struct jit_match jit_map_match(const struct jit_map *map, uint64_t address, uint32_t written);
