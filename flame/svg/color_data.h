/*
 * What the page needs to colour frames, as members of the JSON in viewer_data.h:
 *
 * `legend`, the palette's, and `packages`, that by package, are lists of [label, colour].
 * `packageColors` has each name's colour by package, and `colors` says whether those come first.
 * `waits` is there only if the tree may lack the frames that mark waits. For the root and then each
 * branch, it has the number of frames and the share of their weight that is waiting.
 */
#pragma once

#include "flame/color/coloring.h"
#include "flame/svg/detail.h"
#include "lib/report/json.h"

struct color_data {
    const struct graph *graph;
    const struct color_options *colors;
    const struct detail *detail;
    const id_list *names; /* The profile's id of each embedded name. */
};

void color_data_add(struct json_writer *json, const struct color_data *data);
