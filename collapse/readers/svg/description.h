/* What a graph's data-names attribute says: how the graph was drawn, and its names. */
#pragma once

#include "lib/base/error.h"
#include "lib/folded/header.h"
#include "lib/profile/differential.h"
#include "lib/profile/profile.h"

enum { LARGEST_GRAPH = 1 << 30 };

/* One of a graph's values. A differential has one, with two sides. */
struct embedded_value {
    weight_t unit; /* What a 1 in the tree weighs. */
    weight_t totals[SIDES];
    struct header header;
};

struct description {
    bool is_first_version;
    bool is_differential;
    bool is_reversed;
    bool is_chart;
    bool has_timeline;
    uint64_t left_out; /* How many frames --detail left out. */
    VECTOR(struct embedded_value) values;
    VECTOR(struct span) names;
    struct arena text;
};

/* Needs description_deinit even if it fails. */
MUST_CHECK struct error *description_init(struct description *description, struct span attribute);
void description_deinit(struct description *description);

/* Appends what an attribute of gzipped bytes in base64 holds. Returns false if it is damaged or too
 * large. */
bool attribute_unpack(struct buffer *out, struct span attribute);

struct error *graph_damage_error(void);
