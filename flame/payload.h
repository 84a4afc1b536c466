/*
 * The data that the viewer draws from: gzipped, then in base64. flame/viewer/payload.js reads it,
 * and is always in the same file, so the form may change freely. It is a line of JSON, a line for
 * each form of each name, and then varints for the colours and the branches.
 */
#pragma once

#include "flame/graph.h"

void payload_add(struct buffer *out, const struct graph *graph);
