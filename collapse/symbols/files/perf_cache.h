/* perf's build-id cache, where perf record keeps the files that ran. */
#pragma once

#include "lib/formats/build_id.h"

/*
 * The path of ID's entry, followed by ENDING, or NULL. With SYMFS the cache is its `.debug`. The
 * caller frees the path. Any thread may call this.
 */
char *perf_cache_path(const char *symfs, const struct build_id *id, const char *ending);
