/* Short labels for paths: the base name, with as many folders as it takes to tell two apart. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/names.h"

/* Interns PATH without its `.` and `..`, so that two spellings of a path get one id. */
uint32_t paths_intern(struct names *paths, struct span path);

/* The labels by id. They point into PATHS, and the caller frees the array. */
struct span *paths_label(const struct names *paths);
