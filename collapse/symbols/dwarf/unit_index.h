/* What one unit says about an address: the inlined calls that it is in, and their source lines. */
#pragma once

#include "collapse/symbols/dwarf/first_lines.h"
#include "collapse/symbols/dwarf/function_names.h"
#include "collapse/symbols/dwarf/lines.h"
#include "collapse/symbols/dwarf/source_frame.h"
#include "collapse/symbols/dwarf/unit_functions.h"

typedef VECTOR(struct source_frame) source_frames;

/* Set the first four members and zero the rest. The others are built when they are needed. */
struct unit_index {
    const struct unit *unit;      /* NULL if only lines are wanted. */
    const struct unit *line_unit; /* It differs from UNIT if the DWARF is split. */
    struct lines *lines;          /* An empty table if they are not wanted. */
    struct function_names *names;
    struct unit_functions functions[FUNCTIONS_ALL + 1];
    struct id_map copy_ids; /* By the identity of a function. */
    VECTOR(uint64_t) copies;
    struct first_lines first_lines;
};

void unit_index_deinit(struct unit_index *index);

/* Appends the frames at ADDRESS: the innermost first, and the real function last. */
void unit_index_find(struct unit_index *index, uint64_t address, source_frames *frames);
