/* Reads a graph's data-tree attribute, one branch at a time. flame/svg/tree_data.h has its form. */
#pragma once

#include "collapse/readers/svg/description.h"

/* A run of frames with no fork. Only its last frame has weight of its own. */
struct embedded_branch {
    uint32_t from;
    uint32_t to;
    weight_t own[SIDES];
    weight_t total[SIDES]; /* Known only if the description says that frames were left out. */
};

struct branch_reader {
    const struct description *description;
    size_t value; /* The position of the one whose weights are read. */
    struct span rest;
    bool is_damaged;
    uint32_t *guesses;
    id_list path; /* From the root to the last branch's end: positions among the names, plus one. */
};

/* The first version packs the attribute, so BYTES must then be unpacked. Both are borrowed. */
void branch_reader_init(struct branch_reader *reader, const struct description *description,
                        size_t value, struct span bytes);
void branch_reader_deinit(struct branch_reader *reader);

/* Reads a branch's numbers. Returns false at the end, or at damage. */
bool branch_reader_next(struct branch_reader *reader, struct embedded_branch *branch);

/* This must follow. It puts the branch's names in the path. */
bool branch_reader_names(struct branch_reader *reader, const struct embedded_branch *branch);
