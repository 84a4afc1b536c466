/* Fetches files by build id from the servers in DEBUGINFOD_URLS. Nothing else uses the network. */
#pragma once

#include "lib/formats/build_id.h"
#include "lib/io/messages.h"

struct debuginfod;

enum debuginfod_kind { DEBUGINFOD_EXECUTABLE, DEBUGINFOD_DEBUG_FILE };

/* Progress goes where MESSAGES sends it. *CLIENT needs debuginfod_destroy even if this fails. */
MUST_CHECK struct error *debuginfod_create(struct debuginfod **client,
                                           const struct messages *messages);
void debuginfod_destroy(struct debuginfod *client);

/*
 * The path of the file in the local cache, which the caller frees, or NULL. NAME is shown with the
 * progress. Any thread may call this.
 */
char *debuginfod_fetch(struct debuginfod *client, enum debuginfod_kind kind,
                       const struct build_id *id, const char *name);

/* Warns if a request failed for another reason than that no server has the file. */
void debuginfod_report(const struct debuginfod *client, struct messages *messages);

/* Where the local cache would have the file, or NULL. The caller frees it. */
char *debuginfod_cache_path(enum debuginfod_kind kind, const struct build_id *id);
