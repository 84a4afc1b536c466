/* The instructions of a profile's functions. Give the loader one of these among its options. */
#pragma once

#include "collapse/naming/namer.h"
#include "collapse/symbols/code_units.h"
#include "lib/source/code_listing.h"

/* All zeros is ready for one load. */
struct machine_code {
    struct code_units units;
    struct symbol_options symbols;
    struct naming_options naming;
    struct disassembler *disassembler;
};

void machine_code_deinit(struct machine_code *code);

/* For the loader. The sources of symbols then stay open for as long as CODE. */
void machine_code_take_options(struct machine_code *code, const struct symbol_options *symbols,
                               const struct naming_options *naming);

/* Fails if a file of the recording has changed since, which may be why a function is not found. */
MUST_CHECK struct error *machine_code_check_files(const struct machine_code *code);

/*
 * Fills an empty LISTING with the function that holds the PLACE of a frame, without weights. The
 * frames of its instructions are added to FRAMES. The caller frees it even on failure.
 */
MUST_CHECK struct error *machine_code_list(struct machine_code *code, struct code_place place,
                                           struct frame_table *frames,
                                           struct code_listing *listing);
