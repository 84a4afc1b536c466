/* Finding and reading the source file of a site, and whether it can be the one that was built. */
#pragma once

#include "lib/source/sites.h"

struct source {
    const char *path; /* Where it was found. */
    struct buffer text;
    VECTOR(struct span) lines;
};

/* Set the first two members and zero the rest. */
struct sources {
    const string_list *folders; /* Those of --source. */
    const string_list *inputs;

    struct names tried;           /* Paths. */
    VECTOR(struct source *) read; /* By tried path. NULL if it is no source file. */
    struct names below;           /* The paths of all files under the folders, once needed. */
    bool has_walked;
};

/* Refuses a --source that is no folder. */
MUST_CHECK struct error *sources_check_folders(const string_list *folders);

void sources_deinit(struct sources *sources);

/* The site has a file. Returns NULL if that is not found. */
const struct source *sources_find(struct sources *sources, const struct site *site);

/* Whether the source has changed since the site's library was built or the profile was made. */
bool sources_is_newer(const struct sources *sources, const struct source *source,
                      const struct site *site);

/* Appends a line that is safe to print, with spaces for its tabs. The first is number 1. */
void source_add_line(struct buffer *out, const struct source *source, uint32_t number);
