/*
 * What the page needs to colour frames, as members of the JSON in viewer_data.h:
 *
 * `legend`, the palette's, and `packages`, that by package, are lists of [label, colour].
 * `packageOf` has a digit for each name: its position in `packages`, or more for the last.
 * `waits` is there only if the tree may lack the frames that mark waits. For the root and then each
 * branch, it has the number of frames and the share of their weight that is waiting.
 */
#pragma once

#include "flame/svg/viewer_data.h"
#include "lib/report/json.h"

void color_data_add(struct json_writer *json, const struct viewer_data *data);
