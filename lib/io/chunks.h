/* Cuts a text input into chunks of whole records, for the workers of a pipeline. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/io/input.h"

enum { MAX_LINE = 64 << 20 };

/* How a reader spreads its work. All zeros means the defaults. */
struct parallelism {
    unsigned workers;
    size_t chunk_size; /* Only tests set it. */
};

/* Returns how many bytes of LINES, which ends in a newline, are whole records. May be 0. */
typedef size_t record_cutter(struct span lines, const void *context);

struct chunker {
    struct input *input;
    size_t chunk_size;
    record_cutter *cut; /* NULL if each line is a record. */
    const void *context;
    struct buffer carried; /* The start of the next chunk. Free it with chunker_deinit. */
};

struct chunk {
    struct buffer text; /* Ends in a newline, unless it is the last. */
    bool line_too_long; /* The line after the text is over the limit, so reading must stop. */
    /* The part of the text that chunker_claim has left unread, and its offset in the file. */
    size_t gap_start;
    size_t gap_size;
    uint64_t gap_offset;
};

void chunker_deinit(struct chunker *chunker);

/* Replaces the chunk's text with the next, and returns whether more may follow. */
bool chunker_next(struct chunker *chunker, struct chunk *chunk);

/*
 * The same in two steps, of which only the first must be taken in turn. Of a plain file, that reads
 * just enough to find the chunk's end. The text is whole after the second.
 */
bool chunker_claim(struct chunker *chunker, struct chunk *chunk);
void chunker_fill(const struct chunker *chunker, struct chunk *chunk);

/* Fails if the chunk, which ends with line number LAST_LINE, is followed by too long a line. */
MUST_CHECK struct error *chunk_check(const struct chunk *chunk, uint64_t last_line);

/* Puts "line N: " before an error's message. NULL passes through. */
MUST_CHECK struct error *error_at_line(struct error *error, uint64_t line);

/* For a format that is read a line at a time. Set the chunker's input and zero the rest. */
struct line_reader {
    struct chunker chunker;
    struct chunk chunk;
    struct span rest;
    uint64_t number;
    bool unfinished; /* The line had no newline. */
    bool ended;
};

/* The line is valid until the next call. */
bool line_reader_next(struct line_reader *reader, struct span *line);

/* Frees the reader, and fails if it stopped at too long a line. */
MUST_CHECK struct error *line_reader_finish(struct line_reader *reader);
