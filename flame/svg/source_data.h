/* The hot lines that --source embeds. flame/viewer/page/source.js shows them. */
#pragma once

#include "flame/svg/viewer_data.h"

/* Appends a line of JSON, gzipped and in base64, unless there are no listings. */
void source_data_add(struct buffer *out, const struct viewer_data *data);
