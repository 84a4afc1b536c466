/*
 * The data that the viewer draws from, in two parts that are each gzipped and then in base64.
 * flame/viewer/payload.js reads it and is always in the same file, so the form may change freely.
 */
#pragma once

#include "flame/model/graph.h"

struct viewer_data {
    const struct graph *graph;
    uint32_t *lengths; /* By branch: how many of its frames are embedded. */
    size_t branch_count;
    uint64_t left_out;
    id_list names; /* Those that are embedded, by the viewer's ids. */
    uint32_t *ids; /* The other way round, plus one. */
    weight_t unit; /* Every weight is a multiple of it. */
};

void viewer_data_init(struct viewer_data *data, const struct graph *graph);
void viewer_data_deinit(struct viewer_data *data);

/* A line of JSON, a line for each form of each name, and varints for their tags and colours. */
void viewer_data_add_names(struct buffer *out, const struct viewer_data *data);

/* Varints for each branch. */
void viewer_data_add_tree(struct buffer *out, const struct viewer_data *data);
