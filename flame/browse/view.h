/* What follows from a profile and the reader's state. All of it can be made again from those. */
#pragma once

#include "collapse/load/machine_code.h"
#include "flame/browse/search.h"
#include "flame/browse/sums.h"
#include "flame/color/coloring.h"
#include "flame/svg/svg.h"
#include "lib/source/source.h"

/* All is borrowed. */
struct browse_options {
    const struct graph_options *graph;
    const struct color_options *colors; /* With a palette, and no libraries yet. */
    const struct svg_options *svg;
    const char *title; /* May be NULL. */
    const string_list *source_folders;
    const string_list *inputs;
    const struct messages *messages; /* The loader's, for its doubts. */
    struct machine_code *code;       /* May be NULL. */
};

/* How much of the view a change of the state outdates. Each includes those before it. */
enum staleness {
    STALE_NOTHING,
    STALE_SUMS, /* The zoom or the panel is another. */
    STALE_LIGHT,
    STALE_PANES,
    STALE_WEIGHTS,
    STALE_NODES,
};

struct view {
    const struct browse_options *options;
    struct graph graph; /* It owns the profile. Only a differential's is built. */
    struct nodes nodes;
    size_t column;
    struct profile value; /* The profile's parts, with that column as the main one. */
    struct color_options colors;

    struct pane panes[PANE_KINDS];
    enum pane_kind shown[2]; /* From top to bottom. */
    size_t shown_count;
    struct pane *pane; /* That of the selection. */
    struct merged *selected;
    bool has_ending; /* The nodes weigh only the stacks that the reversed graph is zoomed to. */

    bool *matches; /* By key, or NULL if there is no search. */
    bool *is_lit;  /* By node, or NULL. */
    bool is_pattern;
    struct error *search_error;
    struct sides lit;
    struct rows rows; /* Only while the table is open, or one of its rows is chosen. */

    /* These are made when they are first needed. */
    struct explanation explanation;
    size_t explained_column;
    struct sites sites;
    uint32_t sited_frames;
    struct sources sources;
};

/* Takes the profile, which may have no stacks, and leaves it empty. The view must not move. */
void view_init(struct view *view, struct profile *profile, const struct browse_options *options);
void view_deinit(struct view *view);

/* The first call after view_init needs STALE_NODES. */
void view_update(struct view *view, struct state *state, enum staleness staleness);

/* NULL if the profile can have no findings. */
const finding_list *view_findings(struct view *view);

/* Call it again after frames were added to the profile, as by a listing of instructions. */
void view_find_sites(struct view *view);

/* Does now what would delay a later key. It is for the moment after the first screen is drawn. */
void view_prepare(struct view *view);

/* The position of the table's chosen row, or SIZE_MAX. */
size_t view_row(const struct view *view, const struct state *state);

/* The id of the frame that keys act on: that of the table's row, or the selected one. Or NO_ID. */
uint32_t view_subject(const struct view *view, const struct state *state);

/* Whether the selection's pane shows only some of the stacks. */
bool view_is_zoomed(const struct view *view);

/* What percentages are of. */
struct sides view_whole(const struct view *view);

void view_add_amount(struct buffer *out, const struct view *view, weight_t weight);
