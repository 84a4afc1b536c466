/* flame --browse: the viewer in a terminal. */
#pragma once

#include "flame/browse/browser.h"

/* Takes the profile, leaves it empty, and returns when the reader quits. */
MUST_CHECK struct error *browse(struct profile *profile, const struct browse_options *options);

/* The steps of that, for a caller whose profile changes. Show one right after opening. */
MUST_CHECK struct error *browser_open(struct browser *browser, const struct graph_options *graph,
                                      const struct color_options *colors);
void browser_close(struct browser *browser);

/* Takes the profile. The state holds only names, so it carries over from the one before. */
void browser_show(struct browser *browser, struct profile *profile,
                  const struct browse_options *options);

/* Answers the keys that come first, if any come in that time. -1 sets no limit. */
void browser_answer(struct browser *browser, int milliseconds);

/* Draws every cell, as another program may have written to the terminal. */
void browser_repaint(struct browser *browser);
