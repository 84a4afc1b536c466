/* One layer of an input: a file, or a decoder over another layer. Only lib/io/input.c uses this. */
#pragma once

#include "lib/base/buffer.h"

struct source {
    /* Returns at least one byte, or 0 at the end. Sets *DAMAGE to a literal if that came early. */
    size_t (*read)(struct source *source, char *to, size_t size, const char **damage);
    void (*destroy)(struct source *source);

    /* Bytes that were peeked at and not yet taken. */
    struct buffer ahead;
    size_t taken;
    bool ended;
    bool is_live; /* Reads and peeks wait only for a first byte. */
    const char *damage;
};

/* Fills TO, unless the source ends first. */
size_t source_read(struct source *source, char *to, size_t size);

/* Returns the next SIZE bytes, or all that are left, without taking them. */
struct span source_peek(struct source *source, size_t size);

/* Reads up to SIZE more bytes, and puts them after those that wait already. */
void source_look_further(struct source *source, size_t size);

/* Returns the bytes that wait already, or else the next SIZE. Empty at the end. */
struct span source_peek_some(struct source *source, size_t size);

/* Takes bytes that the last peek returned. */
void source_skip(struct source *source, size_t size);

/* Puts bytes that were read back in front of the others. */
void source_unread(struct source *source, struct span bytes);

void source_destroy(struct source *source);

/* Each of these wraps BELOW and owns it, if its first bytes call for that, or else returns NULL. */
struct source *source_decompress(struct source *below);
struct source *source_decode_text(struct source *below);

/* The damage of a text layer that could not start. Unlike other damage, it is an error. */
extern const char SOURCE_NO_CONVERTER[];
