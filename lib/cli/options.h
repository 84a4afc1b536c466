/* Command lines. One table for each program drives the parsing, --help and the completions. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"
#include "lib/base/string_list.h"

#define FLAMEKIT_VERSION "0.1.0"

/* What an option stores, at its offset in the program's settings. */
enum option_type {
    OPTION_FLAG,   /* bool */
    OPTION_TEXT,   /* const char * */
    OPTION_TEXTS,  /* string_list, one item each time the option is given */
    OPTION_COUNT,  /* unsigned, at least 1 */
    OPTION_NUMBER, /* double, above 0 */
    OPTION_CHOICE, /* int, the position among the choices */
};

struct option_spec {
    const char *name;
    enum option_type type;
    size_t offset;
    const char *value; /* The value's name in --help. */
    const char *help;
    char letter;
    /* A flag of the Perl tool, which also parses in any case and by any unique prefix. */
    bool perl;
    /*
     * Returns the choice at a position, and NULL after the last. For OPTION_TEXT, the choices are
     * only suggestions.
     */
    const char *(*choice)(size_t position);
    const char *heading; /* Of the group in --help that starts with this option. */
    bool clears;         /* The flag stores false, and so undoes another. */
};

struct option_table {
    const struct option_spec *items;
    size_t count;
};

struct command {
    const char *name;
    const char *usage; /* What follows the name in the usage line. */
    const char *summary;
    const struct option_spec *options;
    size_t option_count;
    const char *examples[2];
    /* Options that other programs have too, or NULL. Their offsets are into the same settings. */
    const struct option_table *shared;
    bool shares_perl_spellings; /* Those that are marked as a Perl tool's are this program's. */
    /* The operands are a command to run. They end the options, and a failure is exit 125. */
    bool runs_command;
};

/* What every program takes besides its own options. */
struct arguments {
    string_list files;
    struct buffer
        shared_options; /* Those of the shared table as a shell takes them, each after a space. */

    const char *output;
    bool quiet;
    bool strict;
    bool help;
    bool version;
    bool list_options;
};

/* Strings are borrowed from ARGV. Free the files, the buffer and any OPTION_TEXTS, even on failure.
 */
MUST_CHECK struct error *options_parse(const struct command *command, int argc, char **argv,
                                       void *settings, struct arguments *arguments);

/* A command's own options and then those of every program. NULL after the last. */
const struct option_spec *options_at(const struct command *command, size_t position);
