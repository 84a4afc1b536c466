/* The short name of the program or library that holds a frame, as `perf report` gives it. */
#pragma once

#include "collapse/locations/raw_frame.h"

/* Appends nothing if the module is not known. The name has nothing that would end it early. */
void library_add_name(struct buffer *out, struct span module);
