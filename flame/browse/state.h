/*
 * All that the reader has chosen. It holds names and no ids, so it outlasts the profile. A path is
 * two lines for each frame below a pane's root: its key, and the name of its function.
 */
#pragma once

#include "lib/base/buffer.h"

/* Each of the first two has only the stacks that the other is zoomed to. */
enum pane_kind {
    PANE_GRAPH,
    PANE_REVERSED,
    PANE_CALLERS,
    PANE_CALLEES,
    PANE_KINDS,
};

/* The part of the state that Esc undoes. All zeros is the whole profile. */
struct place {
    struct buffer zooms[PANE_KINDS]; /* Paths. */
    struct buffer selection;         /* A path in the pane below. */
    enum pane_kind pane;
    struct buffer center; /* The function whose callers are shown. */
    bool is_sandwich;
    bool is_reversed;
    struct buffer hidden; /* Names, one on each line. */
};

enum panel { PANEL_NONE, PANEL_TABLE, PANEL_FINDINGS, PANEL_SOURCE, PANEL_CODE, PANEL_KEYS };

struct state {
    struct place place;
    VECTOR(struct place) history;

    struct buffer search;
    bool is_typing;
    bool ignores_case;
    size_t match;   /* The one that was stepped to, from 1, or 0. */
    size_t finding; /* The one whose frames are lit, likewise. */

    struct buffer value; /* Its name. An empty one is the main value. */
    bool is_flame;       /* The root is at the bottom. */
    bool sorts_by_total;
    bool colors_by_package;
    int diff_by;
    int diff_width;

    enum panel panel;
    size_t panel_top;        /* Its first line that is in sight. */
    struct buffer row;       /* The key of the table's function, if one is chosen. */
    size_t tops[PANE_KINDS]; /* Each pane's first row that is in sight. */

    bool is_paused;
    bool shows_recent;     /* Only the last few seconds of a live input. */
    struct buffer message; /* Until the next key. */
};

void state_deinit(struct state *state);

/* Keeps a copy of the place, before it is changed. */
void state_remember(struct state *state);

/* Returns false if there is no earlier place. */
bool state_go_back(struct state *state);

/* Leaves the place with no zoom, no selection and no function in the center. */
void place_clear(struct place *place);

static inline void buffer_set(struct buffer *buffer, struct span text) {
    buffer->size = 0;
    buffer_add(buffer, text);
}
