/* The build id of each program and library that the inputs mapped, for a writer that names them. */
#pragma once

#include "collapse/symbols/module.h"

/* All zeros is an empty table. */
struct build_ids {
    struct names paths;
    VECTOR(struct build_id) ids; /* By path. */
};

void build_ids_deinit(struct build_ids *table);

/* Call it once an input's addresses have been looked up. */
void build_ids_add(struct build_ids *table, const struct modules *modules);

/* The id is empty if it is not known, or if several builds had the path. */
struct build_id build_ids_find(const struct build_ids *table, struct span path);
