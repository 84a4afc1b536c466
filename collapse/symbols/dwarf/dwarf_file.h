/* The DWARF sections of one file, and where its units start. */
#pragma once

#include "collapse/symbols/dwarf/section.h"
#include "lib/base/alloc.h"

/* .debug_info is first because it is the largest, and takes the longest to unpack. */
enum dwarf_section {
    DEBUG_INFO,
    DEBUG_LINE,
    DEBUG_STR,
    DEBUG_RNGLISTS,
    DEBUG_RANGES,
    DEBUG_ABBREV,
    DEBUG_LINE_STR,
    DEBUG_STR_OFFSETS,
    DEBUG_ADDR,
    DEBUG_SECTION_COUNT,
};

/* Any number of threads may read it once its units are listed. */
struct dwarf_file {
    struct section stored[DEBUG_SECTION_COUNT];
    struct span sections[DEBUG_SECTION_COUNT];
    struct section *rare_lines; /* .debug_line, if it is to be unpacked only on demand. */
    VECTOR(uint64_t) unit_offsets;
    const struct dwarf_file *alternate; /* What dwz moved out of it, or NULL. */
    bool swap;
    bool is_split; /* A .dwo, a .dwp or a part of one. */
    bool
        is_piece; /* Its .debug_info is some units of another's, so offsets into that do not fit. */
    bool is_damaged;
};

/* Finds the sections of ELF, which is borrowed. Then unpack each one, and list the units. */
void dwarf_file_init(struct dwarf_file *file, const struct elf_file *elf, bool is_split,
                     bool with_lines);
void dwarf_file_deinit(struct dwarf_file *file);

/* Different sections may be unpacked at the same time. */
void dwarf_file_unpack(struct dwarf_file *file, enum dwarf_section section);
void dwarf_file_list_units(struct dwarf_file *file);

/* .debug_line, even of a file that was opened without lines. Any thread may ask. */
struct span dwarf_file_lines(const struct dwarf_file *file);

/* The size of all its sections when they are unpacked. */
uint64_t dwarf_file_size(const struct dwarf_file *file);
