/* One run of foldtop, from its inputs to its table. */
#pragma once

#include "lib/cli/program.h"
#include "lib/io/chunks.h"

enum sort { SORT_SELF, SORT_CHILDREN };

struct settings {
    int by; /* An enum row_kind. */
    int sort;
    int format;
    unsigned limit;
    string_list callers;
    string_list callees;
    string_list annotated;
    string_list source_folders;
    bool units;
    bool no_diff;
    struct parallelism parallelism;
};

MUST_CHECK struct error *report_print(struct program *program, struct settings *settings);
