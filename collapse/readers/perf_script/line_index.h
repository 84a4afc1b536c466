/*
 * Where each line of a chunk starts. With that, many lines can be looked up at once, and none has
 * to wait for the one before. Lines count from 0, and only those that end in a newline are in it.
 */
#pragma once

#include "lib/base/names.h"

/* All zeros is an index that can be filled. */
struct line_index {
    struct span text;
    uint32_t count;
    id_list starts;    /* One more than there are lines. */
    id_list blanks;    /* The empty lines, and then NO_ID. */
    size_t next_blank; /* The position there of the last one that was asked for. */
};

/* The lines from FIRST to before END. */
struct line_range {
    uint32_t first;
    uint32_t end;
};

void line_index_deinit(struct line_index *index);

/* The index borrows TEXT. It leaves out the lines that end after the first 4 GiB. */
void line_index_fill(struct line_index *index, struct span text);

static inline const char *line_index_start(const struct line_index *index, uint64_t line) {
    return index->text.data + index->starts.items[line];
}

static inline struct span line_index_text(const struct line_index *index, struct line_range lines) {
    return span_between(line_index_start(index, lines.first), line_index_start(index, lines.end));
}

/* All the text from the start of LINE on. */
static inline struct span line_index_rest(const struct line_index *index, uint64_t line) {
    return span_skip(index->text, index->starts.items[line]);
}

/* The first empty line from LINE on, or NO_ID. LINE must not be less than in the call before. */
static inline uint32_t line_index_blank(struct line_index *index, uint64_t line) {
    while (index->blanks.items[index->next_blank] < MIN(line, NO_ID))
        index->next_blank++;
    return index->blanks.items[index->next_blank];
}
