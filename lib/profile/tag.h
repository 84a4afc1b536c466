/* The tag that a frame may end in, as in `schedule_[k]`. */
#pragma once

#include "lib/base/span.h"

enum tag {
    TAG_NONE = 0,
    TAG_KERNEL = 'k',
    TAG_USER = '.',
    TAG_JIT = 'j',
    TAG_INLINED = 'i',
    TAG_WAKER = 'w',
};

enum { TAG_SIZE = sizeof "_[k]" - 1 };

static inline enum tag tag_of(struct span name) {
    if (name.size < TAG_SIZE)
        return TAG_NONE;
    const char *tag = span_end(name) - TAG_SIZE;
    bool tagged =
        tag[3] == ']' && tag[0] == '_' && tag[1] == '[' && span_find(SPAN("k.jiw"), tag[2]);
    return tagged ? (enum tag)tag[2] : TAG_NONE;
}

static inline struct span tag_strip(struct span name) {
    return tag_of(name) ? span_head(name, name.size - TAG_SIZE) : name;
}
