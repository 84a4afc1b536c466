/*
 * Reads the symbols and DWARF of large files on one worker while the others decode. Later records
 * may show that a file is the wrong one, so a module gets what was read only at the end.
 */
#pragma once

#include "collapse/locations/address_cache.h"

/* For all threads. Set the first two members and zero the rest. */
struct early_symbols {
    struct shared_locations *shared;
    unsigned workers;
    /* The addresses' lock guards these. */
    size_t addresses_seen;
    VECTOR(struct early_binary) binaries; /* By module. */
    uint64_t dwarf_size;
};

void early_symbols_deinit(struct early_symbols *early);

/* Reads the large files that have been given their first address, unless another thread does. */
void early_symbols_read(struct early_symbols *early);

/* Hands what was read to the modules, once the input has ended and no other thread uses them. */
void early_symbols_finish(struct early_symbols *early);
