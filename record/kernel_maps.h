/* Where the kernel and its modules lie, and which builds they are. */
#pragma once

#include "record/pipe_writer.h"

/* Appends a map record for each. ROOT is the folder that holds proc and sys, or "" for the real
 * ones. */
void kernel_maps_describe(struct pipe_writer *writer, const char *root);
