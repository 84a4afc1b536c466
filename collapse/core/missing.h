/* The table that --missing prints: the files that gave no names, summed over all inputs. */
#pragma once

#include "collapse/locations/symbol_problems.h"

struct missing_file {
    weight_t weight; /* Of the stacks that pass through it. */
    uint32_t key;
};

/* All zeros is an empty table. */
struct missing_files {
    struct names keys; /* The build id, the reason and the path, with a tab between them. */
    VECTOR(struct missing_file) list;
    bool has_addresses; /* Some input needed symbols at all. */
};

void missing_files_deinit(struct missing_files *files);

/* Call it once the problems of an input have their weights. */
void missing_files_add(struct missing_files *files, const struct symbol_problems *problems);

/* Appends the table, the heaviest file first. Nothing may be added afterwards. */
void missing_files_write(struct missing_files *files, struct buffer *out,
                         struct messages *messages);
