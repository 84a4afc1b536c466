/* The file of --nameattr: lines of a name and tab-separated `key=value`, for that name's frames. */
#pragma once

#include "lib/base/names.h"
#include "lib/frames/frame.h"
#include "lib/io/messages.h"

/* All of it is ready to be written as XML. */
struct frame_markup {
    struct span attributes; /* Each after a space. */
    struct span title;      /* Empty to keep the usual one. */
    bool is_link;
};

/* All zeros has no entries. */
struct nameattr {
    struct names names;
    VECTOR(struct frame_markup) markup;
    struct arena text;
};

void nameattr_deinit(struct nameattr *nameattr);

MUST_CHECK struct error *nameattr_load(struct nameattr *nameattr, const char *path,
                                       struct messages *messages);

/* By the whole name, or else by the function without library, line or tier. NULL if it has none. */
const struct frame_markup *nameattr_find(const struct nameattr *nameattr,
                                         const struct frame *frame);
