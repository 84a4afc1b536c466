/* A program or library with its debug file. Each part is read when it is first needed. */
#pragma once

#include "collapse/symbols/cfi/call_frames.h"
#include "collapse/symbols/elf/symbol_table.h"
#include "collapse/symbols/search.h"
#include "collapse/symbols/source_lookup.h"
#include "lib/base/buffer.h"
#include "lib/base/id_map.h"

/* One thread at a time. Addresses are those of the ELF file. */
struct binary {
    struct elf_file *file;
    struct elf_file *debug;
    struct elf_file *mini_debug;
    struct symbol_table symbols;
    struct call_frames call_frames;
    struct symbol_options options;
    struct debug_info *debug_info;
    char *dwarf_problem; /* Why inlined calls or lines were withheld and what to do, or NULL. */
    bool has_read_symbols;
};

/* Takes over FILE, which was recorded as PATH. Returns NULL if FILE is NULL. */
struct binary *binary_create(const struct symbol_options *options, const char *path,
                             struct elf_file *file);
void binary_destroy(struct binary *binary);

const struct symbol_table *binary_symbols(struct binary *binary);

/* The size of the DWARF that the options will make it read. It is 0 if there is none. */
uint64_t binary_dwarf_size(const struct binary *binary);

/* Reads the DWARF and the symbols side by side, unless that is done. Look-ups need no such call. */
void binary_load_dwarf(struct binary *binary, unsigned workers);

/* The inlined calls and lines of many addresses, as far as the options ask for them. */
void binary_find_sources(struct binary *binary, const uint64_t *addresses, size_t count,
                         unsigned workers, struct source_batch *batch);

/* The same in less time and memory, but binary_unload_dwarf must come before any other look-up. */
void binary_find_last_sources(struct binary *binary, const uint64_t *addresses, size_t count,
                              unsigned workers, struct source_batch *batch);

/* Frees the DWARF, and with it the texts of all answers. A later look-up reads it again. */
void binary_unload_dwarf(struct binary *binary);

/* The call frame information at an address, or NULL. The caller frees it. */
Dwarf_Frame *binary_call_frame(struct binary *binary, uint64_t address);
