/* The words of --sort, which mean the same in every program. Each takes those that it can serve. */
#pragma once

#include <stddef.h>

enum sort_key { SORT_UNSET = -1, SORT_TOTAL, SORT_NAME, SORT_SELF, SORT_CULPRIT };

/* perf calls a function's total its `children`, and `weight` is the width of a frame. */
enum { WORDS_FOR_TOTAL = 3 };

/* The word at a position among those for the keys up to LAST, and NULL after them. */
static inline const char *sort_word(size_t position, enum sort_key last) {
    static const char *const words[] = {"total", "children", "weight", "name", "self", "culprit"};
    return position < (size_t)last + WORDS_FOR_TOTAL ? words[position] : NULL;
}

/* POSITION is -1 if --sort was not given, and the key is then USUAL. */
static inline enum sort_key sort_key_of(int position, enum sort_key usual) {
    if (position < 0)
        return usual;
    return position < WORDS_FOR_TOTAL ? SORT_TOTAL
                                      : (enum sort_key)(position - WORDS_FOR_TOTAL + 1);
}
