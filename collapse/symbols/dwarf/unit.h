/* An index of one DWARF compilation unit, built in a single walk when a sample first touches it. */
#pragma once

#include <elfutils/libdw.h>

#include "collapse/symbols/elf/ranges.h"
#include "lib/base/id_map.h"

/* A function, an inlined call, a namespace or a class. */
struct scope {
    Dwarf_Die die;
    uint32_t parent; /* NO_ID at the top. */
    int tag;
};

struct unit {
    VECTOR(struct scope) scopes; /* In the order of the file, so each after its parent. */
    struct ranges code;          /* Values are scopes. The latest range is the innermost. */
    struct id_map declarations;  /* Of the functions that have code of their own, once asked for. */
    VECTOR(uint64_t) entries;
};

void unit_init(struct unit *unit, Dwarf_Die *root);
void unit_deinit(struct unit *unit);

/* The scope of a DIE of this unit, or NO_ID. */
uint32_t unit_find_scope(const struct unit *unit, const Dwarf_Die *die);

/* Adds the addresses that a DIE covers. */
void unit_add_ranges(struct ranges *ranges, Dwarf_Die *die, uint32_t value);
