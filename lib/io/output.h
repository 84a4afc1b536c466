/* Where a result goes: standard output, or a file that is replaced only on complete success. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/error.h"

/* Writers append to the buffer. */
struct output {
    struct buffer buffer;
    bool terminal;

    int fd;
    int failure; /* The errno of the first failed write. */
    const char *name;
    char *target; /* The file that the temporary one will replace, or NULL. */
    char *temporary;
};

/* PATH is borrowed; NULL and "-" mean standard output. Two files may be open at a time. */
MUST_CHECK struct error *output_open(struct output *output, const char *path);

/*
 * Ends the output of a run whose result is ERROR, and returns that or its own. Without an error
 * the rest is written and the file put in place. With one, an existing file stays as it was.
 */
MUST_CHECK struct error *output_close(struct output *output, struct error *error);

/* A failure is kept for output_close to report. */
void output_flush(struct output *output);

/* Writes the buffer, and then TEXT without copying it. */
MUST_CHECK struct error *output_write(struct output *output, struct span text);
