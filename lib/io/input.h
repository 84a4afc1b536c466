/* A file or standard input as a stream of bytes, unpacked and decoded as its content calls for. */
#pragma once

#include <time.h>

#include "lib/base/buffer.h"
#include "lib/io/damage.h"
#include "lib/io/messages.h"

struct input;
typedef void input_callback(struct input *input);

struct input {
    const char *name; /* For messages. */
    const char *path; /* NULL for standard input. */
    struct messages *messages;
    struct source *top;
    struct file_source *file;
    int copy;                 /* The temporary file of input_as_file, or -1. */
    input_callback *on_close; /* If it is set, input_close calls it first. */
    unsigned holds; /* See overwrite.h. A reader sets it if folded text can stand for the file. */
};

/* CALLBACK will run whenever a piped standard input is opened, before any byte of it is read. */
void input_on_piped_open(input_callback *callback);

/* PATH is borrowed, and "-" is standard input. */
MUST_CHECK struct error *input_open(struct input *input, const char *path,
                                    struct messages *messages);

/* Gives at least one byte, or 0 at the end. */
typedef size_t input_feed(void *context, char *to, size_t size);

/*
 * A live input is read for a preview, and its bytes are neither unpacked nor decoded. Reads and
 * peeks give what has come so far, and are empty only at the end. Its reader must not hold samples
 * back for long.
 */
void input_open_live(struct input *input, input_feed *feed, void *context,
                     struct messages *messages);
bool input_is_live(const struct input *input);

/* Waits until a peek at a live input has more to show. Returns false at the end. */
bool input_await_more(struct input *input);

/*
 * Ends the reading of an input whose reader returned ERROR. Returns a failure to read, or else that
 * error, under the input's name. Warns if the stream ended early.
 */
MUST_CHECK struct error *input_close(struct input *input, struct error *error);

/* Fills TO, unless the input ends first. */
size_t input_read(struct input *input, void *to, size_t size);

/*
 * Passes over the next SIZE bytes and gives their offset, so that any thread can read them later.
 * Returns false, and does nothing, unless the input is a plain file that has so many left.
 */
bool input_postpone(struct input *input, size_t size, uint64_t *offset);

/* Reads bytes that were postponed. If that fails, input_close says why. */
bool input_read_postponed(struct input *input, void *to, size_t size, uint64_t offset);

/* Appends all that is left. Stops and returns false if that is more than LIMIT. */
bool input_read_all(struct input *input, struct buffer *out, size_t limit);

/* The size of a regular file as it is stored, and otherwise 0. */
uint64_t input_size(const struct input *input);

/* The next SIZE bytes, or all that are left. They stay unread, and valid until the next call. */
struct span input_peek(struct input *input, size_t size);

/* Takes bytes that the last peek returned. */
void input_skip(struct input *input, size_t size);

/* Whether the end came early, so that the last line or record may be a fragment. */
bool input_is_cut(const struct input *input);

/* Puts bytes that were read back in front of the others. */
void input_unread(struct input *input, struct span bytes);

/* A stretch of a file, to pread from. */
struct file_part {
    int fd;
    uint64_t start;
    uint64_t size;
};

/*
 * Gives what is left of the input as part of a file. A stream is copied to a temporary one. Call it
 * once; the descriptor lasts until the input is closed.
 */
MUST_CHECK struct error *input_as_file(struct input *input, struct file_part *part);

/*
 * Waits until the program that writes a stream has finished, and keeps the rest of the stream in a
 * temporary file meanwhile. Returns false if there was nothing to wait for.
 */
bool input_await_end(struct input *input);

/* When a regular file was last written, in nanoseconds since 1970, and otherwise 0. */
int64_t input_modified_at(const struct input *input);

/* Shows progress, if it is due. Not while another thread reads. */
void input_show_progress(const struct input *input);
