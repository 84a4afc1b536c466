/* The cells of a table, as ClickHouse and spreadsheets write them. */
#pragma once

#include "lib/base/buffer.h"

/* Removes the first cell of a row, and returns it without the blanks and quotes around it. */
struct span cell_cut(struct span *row, char separator, bool *is_quoted);

/* The last whole second that was parsed, as most rows share it. All zeros is none. */
struct cell_clock {
    char text[sizeof "2025-09-04 11:56:00"];
    int64_t seconds;
    bool lacks_zone; /* Some date had none, and was taken for UTC. */
};

/* Takes microseconds, or a date and time. *TIME is in nanoseconds. */
bool cell_to_time(struct span cell, struct cell_clock *clock, uint64_t *time);

bool cell_to_size(struct span cell, uint64_t *bytes, bool *is_negative);

/* Cells that name the same pointer give the same *KEY. */
bool cell_to_pointer(struct span cell, uint64_t *key);

/* Replaces NAMES with the strings of an array such as ['a','b'], each ending in a NUL. */
bool cell_to_names(struct span cell, bool is_quoted, struct buffer *names);
