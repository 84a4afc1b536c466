/* One unit of DWARF: a tree of entries, and the values of their attributes. */
#pragma once

#include "collapse/symbols/dwarf/abbreviations.h"
#include "collapse/symbols/dwarf/dwarf_file.h"

/* What one thread has found wrong, and how much more work it may do. */
struct reading_state {
    /*
     * Many entries of a damaged file can refer to one long table. So bytes that are read or stored
     * are counted against an allowance, which is a multiple of the size of the input.
     */
    uint64_t allowance;
    bool found_damage;
    bool lacked_alternate;
};

struct attributes {
    struct value of[ATTRIBUTE_COUNT];
};

struct unit {
    const struct dwarf_file *file;
    struct reading_state *state;
    const struct abbreviations *abbreviations;
    struct span bytes; /* With the header, from which references count. */
    struct encoding encoding;
    uint64_t children; /* The offset of the root's first child, or the end. */
    struct attributes root;
    uint64_t dwo_id;
    uint64_t base_address;
    uint64_t addr_base;
    uint64_t str_offsets_base;
    uint64_t rnglists_base;
    uint64_t ranges_base;
};

/* Takes COST from the allowance. If there is not enough, notes damage and returns false. */
static inline bool unit_spend(const struct unit *unit, uint64_t cost) {
    struct reading_state *state = unit->state;
    bool is_allowed = cost < state->allowance;
    state->allowance = is_allowed ? state->allowance - cost : 0;
    state->found_damage |= !is_allowed;
    return is_allowed;
}

/* Notes damage if the cursor has failed, and returns whether it has not. */
static inline bool unit_check(const struct unit *unit, const struct cursor *cursor) {
    unit->state->found_damage |= cursor->failed;
    return !cursor->failed;
}

static inline struct cursor unit_cursor(const struct unit *unit, uint64_t offset) {
    return cursor_at(unit->bytes, offset, unit->file->swap);
}

static inline uint64_t unit_offset(const struct unit *unit, const struct cursor *cursor) {
    return (uint64_t)(cursor->rest.data - unit->bytes.data);
}

static inline struct cursor unit_section(const struct unit *unit, enum dwarf_section section,
                                         uint64_t offset) {
    return cursor_at(unit->file->sections[section], offset, unit->file->swap);
}

/* Reads the start of an entry. Returns NULL at the end of a list of children, and on failure. */
static inline const struct abbreviation *unit_next_entry(const struct unit *unit,
                                                         struct cursor *cursor) {
    uint64_t code = cursor_uleb(cursor);
    const struct abbreviation *found = code ? abbreviations_find(unit->abbreviations, code) : NULL;
    if (code && !found)
        cursor_fail(cursor);
    return found;
}

/* One of these three follows unit_next_entry. The last also passes over all the children. */
void unit_read_attributes(const struct unit *unit, struct cursor *cursor,
                          const struct abbreviation *abbreviation, struct attributes *attributes);
void unit_skip_attributes(const struct unit *unit, struct cursor *cursor,
                          const struct abbreviation *abbreviation);
void unit_skip_tree(const struct unit *unit, struct cursor *cursor,
                    const struct abbreviation *abbreviation);

/* NULL if there is no value. If there is one that cannot be read, the state also says why. */
const char *unit_string(const struct unit *unit, struct value value);

/* Entry INDEX of the unit's part of .debug_addr, or 0. */
uint64_t unit_indexed_address(const struct unit *unit, uint64_t index);

/* Returns false if the value is no address. */
bool unit_address(const struct unit *unit, struct value value, uint64_t *address);
