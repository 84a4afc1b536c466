/*
 * The timeline as numbers in the form of graph_data.h, which flame/viewer/timeline/cells.js reads.
 * Stacks go by their position in the tree's order. There are three lists:
 *
 * - For each stack, the viewer's node at which it ends, as a step from the one before: twice its
 *   size, plus one if it goes back. Two more bits follow below those: whether the heat leaves the
 * stack out, and whether --detail has cut it short.
 * - For each cell, the number of its stacks.
 *   Each stack is twice its step from the one before, plus one if its weight follows. Otherwise
 *   it has the last weight that was given.
 * - Up to the end, the waits that lie in several cells: a stack, a start as a step from the one
 *   before, and a length.
 *
 * A heap's curve has a cell for each point, with the changes since the one before: twice their
 * size, plus one for a fall. In place of the waits it has the band of each stack.
 */
#pragma once

#include "flame/svg/viewer_data.h"

void timeline_data_add(struct buffer *out, const struct viewer_data *data);
void timeline_data_add_curve(struct buffer *out, const struct viewer_data *data);
