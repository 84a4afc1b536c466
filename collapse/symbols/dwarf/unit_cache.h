/* The units that one thread has opened. Each thread has its own, so nothing needs a lock. */
#pragma once

#include "collapse/symbols/dwarf/unit.h"
#include "lib/base/id_map.h"

/* All zeros is an empty cache. It must not move once it holds a unit. */
struct unit_cache {
    struct reading_state state;
    struct id_map unit_ids;
    VECTOR(struct unit *) units;
    struct id_map table_ids;
    VECTOR(struct abbreviations *) tables;
    size_t table_bytes;
    bool only_roots; /* The user may set this at the start, if it reads no other entries. */
};

/* Where an entry is. The unit is NULL if there is no such entry. */
struct entry {
    const struct unit *unit;
    uint64_t offset;
};

void unit_cache_deinit(struct unit_cache *cache);

/* Raises the allowance by enough to read FILE. */
void unit_cache_allow(struct unit_cache *cache, const struct dwarf_file *file);

/* Closes all units, and drops their abbreviations too if those take much memory. */
void unit_cache_close_units(struct unit_cache *cache);

/* The unit with that position in the file's list, or NULL if it cannot be read. */
struct unit *unit_cache_open(struct unit_cache *cache, const struct dwarf_file *file, size_t index);

/* The entry that a value of UNIT refers to, which may be in another unit or file. */
struct entry unit_cache_follow(struct unit_cache *cache, const struct unit *unit,
                               struct value reference);
