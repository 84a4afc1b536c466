/*
 * Frame lines repeat, so each is parsed only the first time that it is seen. This keeps stretches
 * of lines with the frames that they gave: one frame's, or all the callers of a stack. A stretch is
 * looked up by its size and a few of its addresses, and then compared whole.
 */
#pragma once

#include "collapse/readers/perf_script/line_index.h"

/* The lines' text follows their frames. */
struct known_frames {
    uint64_t id; /* No other has it. */
    uint32_t size;
    uint32_t count;
    uint32_t frames[];
};

struct known_lines {
    struct index index; /* Of positions in the store. 0 is for lines that were only noticed. */
    char *store;
    size_t stored;
    uint64_t last_id;
};

/* Set the first member. */
struct lines_query {
    struct line_range lines;
    uint32_t hash;
    const struct known_frames *found; /* NULL if they are not known. */
};

void known_lines_init(struct known_lines *known);
void known_lines_deinit(struct known_lines *known);

/* Addresses can differ without end, so a full store starts again. What was found lasts till here.
 */
void known_lines_make_room(struct known_lines *known);

/* Most of the time goes in waiting for memory, and many queries can wait at once. */
void known_lines_find(const struct known_lines *known, const struct line_index *text,
                      struct lines_query *queries, size_t count);

void known_lines_add(struct known_lines *known, const struct line_index *text,
                     struct line_range lines, const uint32_t *frames, size_t count);

/* For lines that may never come again: returns whether they seem to have been noticed before. */
bool known_lines_notice(struct known_lines *known, const struct line_index *text,
                        struct line_range lines);
