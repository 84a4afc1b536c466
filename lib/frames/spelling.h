/*
 * How folded text spells a frame: libc.so.6`malloc:malloc.c:3301_[.] has a library, a function, a
 * file, a line and a tag. This is for readers and writers. Other code asks a struct frame.
 */
#pragma once

#include "lib/frames/frame.h"

#define UNKNOWN_FRAME SPAN("[unknown]")
#define WAIT_FRAME SPAN("[off-cpu]")
#define WAKER_MARK_FRAME SPAN("--")

enum tag {
    TAG_NONE = 0,
    TAG_KERNEL = 'k',
    TAG_USER = '.',
    TAG_JIT = 'j',
    TAG_INLINED = 'i',
    TAG_WAKER = 'w',
};

/* Removes the tag that TEXT ends in, if it has one. */
enum tag spelling_cut_tag(struct span *text);

/* Appends nothing for TAG_NONE. */
void spelling_add_tag(struct buffer *out, enum tag tag);

enum tag spelling_tag_of(const struct frame *frame);

/* Gives the frame the facts that a tag stands for. Its text stays. */
void spelling_set_tag(struct frame *frame, enum tag tag);

/*
 * The result points into TEXT. A name that only looks as if it had a library or a line, like
 * `JS:*run app.js:2:16` or `Foo:::bar:12`, is all function. So is one in doubt. The frame table
 * then takes the tier out of `untiered` and `bare`.
 */
struct frame spelling_parse(struct span text);

/* Gives the frame a file and line that are known, which also settles such a doubt. */
void spelling_set_source(struct frame *frame, struct span file, uint32_t line);
