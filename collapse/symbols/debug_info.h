/* All the DWARF of one binary: its files, and which unit holds each address. */
#pragma once

#include <stdatomic.h>

#include "collapse/symbols/companions.h"
#include "collapse/symbols/elf/ranges.h"

/* The rest of a skeleton unit, once it has been looked for. */
struct split_unit {
    struct dwarf_file file;
    struct elf_file *dwo;     /* NULL if the unit is in the package, or is missing. */
    const char *missing_name; /* Of the .dwo, if the unit is in neither. */
};

struct debug_info {
    struct companion_search search;
    struct dwarf_file main;
    struct dwarf_file alternate;
    struct elf_file *alternate_elf;
    char *alternate_name;
    struct package package;
    struct elf_file *package_elf;
    struct ranges unit_code;    /* Values are positions in the main file's list of units. */
    struct split_unit **splits; /* By that position, or NULL if there are no skeletons. */
    atomic_size_t missing_splits;
    bool is_unpacking;     /* .debug_info is, and its units are not listed yet. */
    bool can_go_in_pieces; /* See debug_info_next_piece. */
    bool found_damage;
    bool lacked_alternate;
};

/* Work of the caller's that can be done while sections are unpacked. */
struct extra_work {
    void (*run)(void *context);
    void *context;
};

struct debug_info *debug_info_create(struct companion_search search, struct extra_work extra_work,
                                     unsigned workers);
void debug_info_destroy(struct debug_info *info);

/* Waits for a large .debug_info, and lists its units. Call it before any is read. */
void debug_info_finish(struct debug_info *info, unsigned workers);

/*
 * Instead of that, units that do not refer to each other can be read once, as they are unpacked.
 * This waits for some whole units from *OFFSET on, and moves that. Returns whether more follow.
 */
bool debug_info_next_piece(const struct debug_info *info, size_t *offset, struct span *units);

/* PIECE is as WHOLE would be with only those units. It borrows from that. */
void debug_info_init_piece(struct debug_info *piece, const struct debug_info *whole,
                           struct span units);
void debug_info_deinit_piece(struct debug_info *piece);

/* Readies an empty cache for the units of this binary. */
void debug_info_allow(const struct debug_info *info, struct unit_cache *cache);

/*
 * The unit that describes the functions of UNIT, which has that POSITION: the split unit of a
 * skeleton, or else UNIT itself. Threads may call this at once for different units.
 */
const struct unit *debug_info_full_unit(struct debug_info *info, struct unit_cache *cache,
                                        const struct unit *unit, uint32_t position);

/* Keeps what a thread has found wrong. One thread at a time. */
void debug_info_add_problems(struct debug_info *info, const struct reading_state *state);

/* What was withheld so far, why, and what to do about it, or NULL. The caller frees it. */
char *debug_info_describe_problem(const struct debug_info *info);
