/* Numbers the sites of a heap, for a reader whose format repeats a whole stack for each event. */
#pragma once

#include "collapse/core/sample.h"
#include "lib/base/names.h"

/* All zeros is empty. */
struct heap_sites {
    struct names keys;
    struct buffer scratch;
};

void heap_sites_deinit(struct heap_sites *sites);

/* The site of the sample's stack and task. */
uint32_t heap_sites_intern(struct heap_sites *sites, const struct sample *sample);

/* A heap source's `describe`, whose context is the sites. */
void heap_sites_describe(void *sites, uint32_t site, struct sample *sample);
