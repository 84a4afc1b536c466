/* The whole screen: the headings, the panes, the panel, and the details of the selection. */
#pragma once

#include "flame/browse/browser.h"

void draw_browser(struct browser *browser);
