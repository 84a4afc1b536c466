/*
 * The .syms.json that `samply record --unstable-presymbolicate` writes beside a profile. Only its
 * symbols are read: the inlined calls and lines that it gives each are those of just one address.
 */
#pragma once

#include "collapse/readers/firefox/document.h"
#include "lib/base/id_map.h"

/* All zeros has no names. */
struct sidecar {
    struct names texts;
    id_list strings;
    struct names libraries; /* Each debug id, with its debug name. */
    struct id_map places;   /* A library and an address, */
    id_list symbols;        /* and the string of each. */
};

/* Reads the file that belongs to PROFILE, if there is one. If it is damaged, that is a warning. */
void sidecar_init(struct sidecar *sidecar, const struct input *profile);
void sidecar_deinit(struct sidecar *sidecar);

/* NO_ID if it has no names for that build of the library. */
uint32_t sidecar_library(const struct sidecar *sidecar, const struct firefox_library *library);

/* Empty if the address is not listed. */
struct span sidecar_symbol(const struct sidecar *sidecar, uint32_t library, uint64_t address);
