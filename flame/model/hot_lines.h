/* --source: the hottest lines of the heaviest functions, with their text. */
#pragma once

#include "lib/source/line_sums.h"

/* A function must have one such part of the whole weight, with its callees. */
enum { HEAVY_PARTS = 200, MOST_FUNCTIONS = 200, MOST_HOT_LINES = 20 };

struct listed_line {
    uint32_t number; /* 0 stands for the code that has no line. */
    weight_t self;
    weight_t total;
};

/* A function's lines in one file. It owns its texts. */
struct listing {
    struct buffer function;
    struct buffer file;
    bool is_newer; /* The file is, than the build. */
    weight_t self;
    weight_t total;
    struct names frames; /* The texts of the frames that it belongs to. */
    VECTOR(struct listed_line) lines;
    struct buffer code; /* A line for each of those. */
};

/* The one with the most own weight is first. */
typedef VECTOR(struct listing) listings;

/* Lists only files that lie under one of the FOLDERS. Free the result even on failure. */
MUST_CHECK struct error *hot_lines_find(listings *found, const struct profile *profile,
                                        const string_list *folders, const string_list *inputs,
                                        struct messages *messages);
void hot_lines_deinit(listings *found);
