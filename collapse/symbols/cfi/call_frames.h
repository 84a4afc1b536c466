/* The rules for unwinding from an address, which libdw reads from .eh_frame or .debug_frame. */
#pragma once

#include <elfutils/libdw.h>

#include "collapse/symbols/cfi/frame_check.h"
#include "collapse/symbols/elf/elf_file.h"
#include "lib/base/cursor.h"

/* All zeros is one that has read nothing yet. One thread at a time. */
struct call_frames {
    Dwarf_CFI *eh_frame;
    struct frame_section eh_section;
    struct cursor search_table; /* Pairs of a function's address and its description's. */
    uint64_t table_base;        /* The address from which those count. */
    uint64_t eh_address;
    struct elf_file *debug_image; /* Holds only .debug_frame, so that libdw unpacks nothing else. */
    Dwarf *debug_frame;
    bool *is_checked; /* By row of the search table: libdw may read its function. */
    bool has_read_eh_frame;
    bool has_read_debug_frame;
};

void call_frames_deinit(struct call_frames *frames);

/* Only finds .eh_frame and any search table. Returns false if they cannot be used. */
bool call_frames_locate(struct call_frames *frames, const struct elf_file *file);

/*
 * The rules at an address of BINARY, whose DWARF is in DEBUG, or NULL. The caller frees them. Pass
 * the same files each time.
 */
Dwarf_Frame *call_frames_find(struct call_frames *frames, const struct elf_file *binary,
                              const struct elf_file *debug, uint64_t address);
