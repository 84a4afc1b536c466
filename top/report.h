/* One run of foldtop, from its inputs to its table. */
#pragma once

#include "collapse/load/load.h"
#include "lib/cli/program.h"
#include "lib/io/chunks.h"

struct settings {
    struct load_options load;
    int by; /* An enum row_kind. */
    int sort;
    int format;
    unsigned limit;
    string_list callers;
    string_list callees;
    string_list annotated;
    string_list source_folders;
    bool units;
    bool shows_instructions;
    bool explain;
};

MUST_CHECK struct error *report_print(struct program *program, struct settings *settings);
