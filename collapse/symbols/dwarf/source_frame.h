/* What DWARF says about one function or inlined call at an address. */
#pragma once

#include <stdint.h>

struct source_frame {
    const char *name; /* A linkage name, or else a qualified one. NULL if there is none. */
    const char *file; /* NULL if it is not known or was not asked for. */
    uint32_t line;
    /*
     * The address of a copy of the function that is not inlined, whose symbol spells the name
     * better, or 0.
     */
    uint64_t copy;
};
