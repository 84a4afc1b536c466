/*
 * The data that the viewer draws from, in two parts that are each gzipped and then in base64.
 * flame/viewer/payload.js reads it and is always in the same file, so the form may change freely.
 */
#pragma once

#include "flame/graph.h"

struct payload {
    const struct graph *graph;
    uint32_t *lengths; /* By branch: how many of its frames are embedded. */
    size_t branch_count;
    uint64_t left_out;
    id_list names; /* Those that are embedded, by the viewer's ids. */
    uint32_t *ids; /* The other way round, plus one. */
    weight_t unit; /* Every weight is a multiple of it. */
};

void payload_init(struct payload *payload, const struct graph *graph);
void payload_deinit(struct payload *payload);

/* A line of JSON, a line for each form of each name, and varints for their tags and colours. */
void payload_add_names(struct buffer *out, const struct payload *payload);

/* Varints for each branch. */
void payload_add_tree(struct buffer *out, const struct payload *payload);
