/* The build id of each program and library that frames are in, for a writer that names them. */
#pragma once

#include "lib/base/names.h"

/* All zeros is an empty table. */
struct build_ids {
    struct names paths;
    struct names digits;
    id_list by_path; /* Ids of DIGITS. */
};

void build_ids_deinit(struct build_ids *table);

/* DIGITS are hexadecimal, and empty if the id is not known. */
void build_ids_add(struct build_ids *table, struct span path, struct span digits);

/* Empty if the id is not known, or if several builds had the path. */
struct span build_ids_find(const struct build_ids *table, struct span path);
