/* A side of a comparison is a profile, or a folder with one run in each file. */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/string_list.h"
#include "lib/io/messages.h"

enum { MOST_RUNS = 1000 };

/* Appends the runs that PATH stands for, in the order of their names. They last as long as ARENA.
 */
MUST_CHECK struct error *folder_list_runs(string_list *runs, const char *path, struct arena *arena,
                                          struct messages *messages);
