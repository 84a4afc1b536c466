/* Where the inlined functions of a unit stand in the source, for those that no name tells apart. */
#pragma once

#include "collapse/symbols/dwarf/function_names.h"
#include "collapse/symbols/dwarf/lines.h"
#include "collapse/symbols/dwarf/unit_functions.h"
#include "lib/base/buffer.h"

/* All zeros is one that is not read yet. */
struct first_lines {
    bool is_read;
    const struct function *only; /* If it is not NULL, only the copies in this one were read. */
    struct lines table;
    struct id_map ids; /* By the identity of a function. */
    VECTOR(struct line_row) list;
};

void first_lines_deinit(struct first_lines *first);

/*
 * Finds the lowest line that has code in each inlined function, over all its copies in the unit, or
 * those in ONLY. So the answer does not depend on the samples. LINE_UNIT names the line table.
 */
void first_lines_read(struct first_lines *first, struct unit_functions *functions,
                      const struct function *only, const struct unit *line_unit,
                      struct function_names *names);

/* Appends `FILE:LINE`, or returns false if the function has no line. */
bool first_lines_format(const struct first_lines *first, uint64_t identity, struct buffer *out);
