/*
 * What every program's main shares: options, --help, the output file, messages and the exit status.
 */
#pragma once

#include "lib/cli/options.h"
#include "lib/io/messages.h"
#include "lib/io/output.h"
#include "lib/io/overwrite.h"

struct program {
    string_list files;
    const char *shared_options; /* See struct arguments. */

    struct messages messages;
    struct output output;
    int status;     /* The exit status of a run with no error. */
    unsigned keeps; /* What the result keeps of an input, and so may replace; see overwrite.h. */
};

typedef struct error *program_body(struct program *program, void *settings);

/* Parses ARGV into SETTINGS, which holds the defaults, runs BODY and returns the exit status. */
int program_main(const struct command *command, int argc, char **argv, void *settings,
                 program_body *body);

/* Appends the words that make another command load the same input, each after a space. */
void program_add_input_words(const struct program *program, struct buffer *out);

/* Adds standard input to an empty list of files. Fails if it is a terminal, which would hang. */
MUST_CHECK struct error *program_default_input(struct program *program);
