/*
 * The data that the viewer draws from: the names here, and the tree in tree_data.h.
 * flame/viewer/data reads it, and so does fold: see lib/formats/graph_data.h before changing it.
 */
#pragma once

#include "flame/model/facts.h"
#include "flame/model/timeline.h"
#include "flame/svg/detail.h"
#include "flame/svg/frame_style.h"
#include "flame/svg/layout.h"

struct viewer_options {
    const char *title;
    const char *title_start; /* What stands before the event in the title. NULL under --title. */
    const char *subtitle;    /* May be NULL. */
    const char *origin;      /* The recording's command, date and length. May be empty. */
    struct span doubts;      /* Lines, each with its newline. */
    const char *name_type;
    struct facts *facts;
    unsigned detail; /* The most frames that are embedded. */
};

struct viewer_data {
    const struct graph *graph;
    const struct viewer_options *options;
    const struct layout_options *layout;
    const struct frame_style *style;
    const struct timeline *timeline; /* May be NULL. */
    struct detail detail;
    id_list names;  /* The profile's id of each embedded name, by the viewer's id. */
    uint32_t *ids;  /* By the profile's id: the viewer's id plus one, or 0 if it has none. */
    size_t columns; /* How many of the profile's are embedded. */
    /* By column: every weight is a multiple of it. A differential's sides have the same. */
    weight_t units[MAX_COLUMNS];
};

/* These borrow all of their arguments. */
void viewer_data_init(struct viewer_data *data, const struct graph *graph,
                      const struct viewer_options *options, const struct layout_options *layout,
                      const struct frame_style *style);
void viewer_data_set_timeline(struct viewer_data *data, const struct timeline *timeline);
void viewer_data_deinit(struct viewer_data *data);

/*
 * Appends, gzipped and in base64: a line of JSON, a line for each form of each name, and varints
 * for their tags and colours. The JSON describes the main value. If there are several, its list
 * `values` has, for each column, the members that differ between them.
 */
void viewer_data_add_names(struct buffer *out, const struct viewer_data *data, unsigned workers);

/* Appends BYTES gzipped and in base64. */
void viewer_data_pack(struct buffer *out, struct span bytes);
