/* What the keys change and the drawing reads. */
#pragma once

#include "flame/browse/tiling.h"
#include "flame/browse/view.h"

struct browser {
    struct state state;
    struct view view;

    struct tiling tilings[2]; /* Of the panes that are shown, as they were last drawn. */
    int panel_y;              /* The line of its heading. */
    size_t panel_rows;        /* Below that. */
    struct buffer panel_text; /* A heading and lines, or empty if it must be made. */
    uint32_t panel_subject;   /* The frame that it was made for. */

    struct buffer status; /* What a live input is doing, or empty. */
    struct buffer notes;  /* What its loader has said, a line for each message. */
    bool is_live;         /* More may come. */
    bool is_done;
};
