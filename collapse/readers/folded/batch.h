/* One chunk of folded text, parsed by a worker with a name table of its own. */
#pragma once

#include "lib/folded/spreadsheet.h"
#include "lib/io/messages.h"
#include "lib/profile/profile.h"

struct folded_entry {
    weight_t count;
    weight_t first_count; /* 0 if the line has no second number. */
    uint32_t shared;      /* Frames at the root that are those of the entry before. */
    uint32_t depth;       /* Above MAX_FRAMES, the frames are incomplete. */
    uint64_t line;
    uint64_t time;
    bool has_time;
};

/* Line numbers count from 1 in each chunk. Set the first member and zero the rest. */
struct folded_batch {
    struct names *names; /* The worker's. */
    VECTOR(struct folded_entry) entries;
    id_list frames; /* Each entry's frames after the shared ones, in entry order. */
    VECTOR(struct span) headers;

    uint64_t lines;
    uint64_t heading_line; /* A heading before any other content of the chunk, or 0. */
    struct damage bad;
    struct damage unpaired; /* Data lines with one number, which a differential cannot use. */
    uint64_t rounded;
    struct spreadsheet_signs signs;

    struct span previous; /* The last entry's stack, and where each of its frames ends. */
    id_list ends;
    struct span repeated; /* The start of the current line, as far as it equals that stack. */

    struct buffer unquoted;
    struct arena kept; /* The text of the lines that were quoted. */
};

void folded_batch_deinit(struct folded_batch *batch);

/* Replaces the batch's contents. Headers may point into TEXT. */
void folded_batch_parse(struct folded_batch *batch, struct span text);
