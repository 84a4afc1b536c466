/* The library, file and line of each name in a profile, from stackfold's facts or from its text. */
#pragma once

#include "lib/base/string_list.h"
#include "lib/io/messages.h"
#include "lib/profile/frame_facts.h"
#include "lib/profile/profile.h"

/* A text that is not known is empty. */
struct site {
    struct span function;
    struct span library; /* With folders, if another library has its base name. */
    struct span file;    /* Likewise. */
    struct span module;  /* The library's path. */
    struct span path;    /* The file's, as it was recorded. */
    uint32_t line;
    bool name_hides_library; /* Only the facts give it. */
    /* The path is relative and several libraries have it, so it may stand for several files. */
    bool shares_path;
};

/* All zeros is empty. */
struct sites {
    struct site *by_name;
    bool has_libraries;
    bool has_lines;

    VECTOR(struct frame_facts) facts; /* By name. It ends after the last name that has any. */
    struct names modules;
    struct names paths;
};

/*
 * Takes the facts off the profile's names, so that tables see the names alone. Several
 * ids may then have the same text, and names_find no longer finds them.
 */
void sites_take_facts(struct sites *sites, struct profile *profile);

/* Fills in the sites, once the profile has its last names. They point into those. */
void sites_find(struct sites *sites, const struct profile *profile);

void sites_deinit(struct sites *sites);

/* Appends the file, with the line if that is not 0, and the library if the file needs it. */
void site_format(struct buffer *out, const struct site *site, uint32_t line);
