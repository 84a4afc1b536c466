/* What each key does. The help comes from the same table. */
#pragma once

#include "flame/browse/browser.h"
#include "flame/browse/screen.h"

/* Changes the state, and returns how much of the view that outdates. */
enum staleness keys_handle(struct browser *browser, struct press press);

/* Appends a heading, and the keys in as many columns as fit. */
void keys_add_help(struct buffer *out, size_t columns);
