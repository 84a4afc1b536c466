/* A program or library with its debug file. Each part is read when it is first needed. */
#pragma once

#include "collapse/symbols/dwarf/inlines.h"
#include "collapse/symbols/elf/symbol_table.h"
#include "collapse/symbols/search.h"

/* One thread at a time. Addresses are those of the ELF file. */
struct binary {
    struct elf_file *file;
    struct elf_file *debug;
    struct elf_file *mini_debug;
    struct symbol_table symbols;
    Dwarf *dwarf;
    Dwarf_CFI *eh_frame;
    struct inlines inlines;
    bool has_read_symbols;
    bool has_read_dwarf;
    bool has_read_eh_frame;
};

/* Takes over FILE, which was recorded as PATH. Returns NULL if FILE is NULL. */
struct binary *binary_create(const struct symbol_options *options, const char *path,
                             struct elf_file *file);
void binary_destroy(struct binary *binary);

const struct symbol_table *binary_symbols(struct binary *binary);

/* Appends the frames at ADDRESS, innermost first. A file without DWARF gives none. */
void binary_source_frames(struct binary *binary, uint64_t address, bool with_lines,
                          source_frames *frames);

/* The call frame information at an address, or NULL. The caller frees it. */
Dwarf_Frame *binary_call_frame(struct binary *binary, uint64_t address);
