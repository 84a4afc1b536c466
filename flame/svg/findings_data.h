/* The findings that a graph's page carries. flame/viewer/page/findings.js shows them. */
#pragma once

#include "flame/svg/viewer_data.h"

/*
 * Appends, gzipped and in base64: a line of JSON, and two varints for each node that is to be lit.
 * Those are its distance from the one before, and a bit for each finding that lights it. Appends
 * nothing if there are no findings.
 */
void findings_data_add(struct buffer *out, const struct viewer_data *data);
