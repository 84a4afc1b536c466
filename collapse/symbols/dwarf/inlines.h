/* What DWARF says about an address: the inlined calls that it is in, and their source lines. */
#pragma once

#include "collapse/symbols/dwarf/unit.h"
#include "lib/base/arena.h"
#include "lib/base/buffer.h"
#include "lib/base/id_map.h"

struct source_frame {
    const char *name; /* A linkage name, or else a qualified one. NULL if there is none. */
    const char *file; /* NULL if it is not known or was not asked for. */
    int line;
    /*
     * The address of a copy of the function that is not inlined, whose symbol spells the name
     * better, or 0.
     */
    uint64_t copy;
};

typedef VECTOR(struct source_frame) source_frames;

struct inlines {
    Dwarf *dwarf;
    VECTOR(Dwarf_Die) roots;
    struct ranges root_ranges;
    struct id_map unit_ids;
    VECTOR(struct unit *) units;
    struct arena names;
};

/* DWARF is borrowed, and must outlive the index and all that it returns. */
void inlines_init(struct inlines *inlines, Dwarf *dwarf);
void inlines_deinit(struct inlines *inlines);

/* Appends the frames at ADDRESS: the innermost first, the real function last. There may be none. */
void inlines_find(struct inlines *inlines, uint64_t address, bool with_lines,
                  source_frames *frames);
