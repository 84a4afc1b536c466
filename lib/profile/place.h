/* Where a frame is, as --dso and --srcline write it: libc.so.6`malloc:malloc.c:3301_[.] */
#pragma once

#include "lib/profile/tag.h"

/* The texts point into the name. A part that the name lacks is empty, or 0. */
struct place {
    struct span library;
    struct span function;
    struct span file;
    uint32_t line;
    enum tag tag;
};

/*
 * A name that only looks as if it had such parts, like `JS:*run app.js:2:16` or `Foo:::bar:12`, is
 * all function. So is one in doubt.
 */
struct place place_split(struct span name);
