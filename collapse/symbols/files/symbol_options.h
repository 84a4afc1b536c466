/* Where symbols are looked for, and how much is asked of them. */
#pragma once

#include <stdbool.h>

struct symbol_options {
    const char *symfs;
    const char *kallsyms;
    const char *binary;
    const char *save_folder;
    bool asks_servers; /* --debuginfod */
    bool inlines;
    bool lines;
    bool stay_mangled; /* Names will not be demangled. */
    bool by_function;
    bool lists_missing;

    /* These last for the whole run. Each is NULL unless an option asks for it. */
    struct symbol_store *saved;  /* What --save-symbols once left in the folder of --symfs. */
    struct symbol_store *saving; /* The folder of --save-symbols. */
    struct debuginfod *debuginfod;
};
