/*
 * The call tree as text for an XML attribute, which flame/viewer/data/read_tree.js reads.
 *
 * It is a list of numbers in the form of graph_data.h. A branch is its depth, its length and, for
 * each column, its own weight, its total if any frames are left out, and its start in a flame
 * chart. Then come its names. The columns are a differential's two sides, or else the values, and
 * each counts in its own unit.
 *
 * Most frames have the name that followed the same two callers the last time, so both ends keep a
 * table of such guesses. An odd code is twice a number of right guesses, plus one. An even code is
 * twice the viewer's id of a name, counted from 1.
 */
#pragma once

#include "flame/svg/viewer_data.h"

void tree_data_add(struct buffer *out, const struct viewer_data *data);
