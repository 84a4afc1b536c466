/* The keys and clicks that move the selection. They go by what was last drawn. */
#pragma once

#include "flame/browse/browser.h"

void moves_select(struct browser *browser, const struct pane *pane, const struct merged *frame);

/* STEP is -1 for up or left on the screen, and 1 for down or right. */
void moves_vertically(struct browser *browser, int step, size_t rows);
void moves_sideways(struct browser *browser, int step);

/* Moves through the table's rows, or scrolls another panel. */
void moves_in_panel(struct browser *browser, int step, size_t rows);

/* Selects the frame or the row there. Returns whether it was selected already. */
bool moves_click(struct browser *browser, int x, int y);
