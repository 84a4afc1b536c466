/* One run of fold, from its inputs to its output. */
#pragma once

#include "collapse/load/load.h"
#include "lib/io/output.h"

enum { TO_FOLDED, TO_PPROF, TO_SPEEDSCOPE };

struct fold_settings {
    struct load_options load;
    int to;
    bool header;
};

/* Reads each of PATHS, where "-" is standard input, and writes their sum. */
MUST_CHECK struct error *fold_run(const struct fold_settings *settings, const string_list *paths,
                                  struct output *output, struct messages *messages);
