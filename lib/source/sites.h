/* Each frame's library and file as a table shows them, so that no two look the same. */
#pragma once

#include "lib/base/string_list.h"
#include "lib/io/messages.h"
#include "lib/profile/profile.h"

/* A text that is not known is empty. */
struct site {
    struct span function;
    struct span library; /* With folders, if another library has its base name. */
    struct span file;    /* Likewise. */
    struct span module;  /* The library's path. */
    struct span path;    /* The file's, as it was recorded. */
    uint32_t line;

    /* The path is relative and several libraries have it, so it may stand for several files. */
    bool shares_path;
};

/* All zeros is empty. */
struct sites {
    struct site *by_frame;
    bool has_libraries;
    bool has_lines;

    struct names modules;
    struct names paths;
};

/* Fills in the sites, once the profile has its last frames. They point into those. */
void sites_find(struct sites *sites, const struct profile *profile);

void sites_deinit(struct sites *sites);

/* Appends the file, with the line if that is not 0, and the library if the file needs it. */
void site_format(struct buffer *out, const struct site *site, uint32_t line);
