#include "collapse/symbols/binary.h"

#include <stdlib.h>

#include "collapse/symbols/elf/elf_symbols.h"

struct binary *binary_create(const struct symbol_options *options, const char *path,
                             struct elf_file *file) {
    if (!file)
        return NULL;
    struct binary *binary = xcalloc(1, sizeof *binary);
    binary->file = file;
    if (!elf_file_has_dwarf(file))
        binary->debug = search_debug_file(options, path, file);
    return binary;
}

void binary_destroy(struct binary *binary) {
    if (!binary)
        return;
    inlines_deinit(&binary->inlines);
    symbol_table_deinit(&binary->symbols);
    dwarf_cfi_end(binary->eh_frame);
    dwarf_end(binary->dwarf);
    elf_file_close(binary->mini_debug);
    elf_file_close(binary->debug);
    elf_file_close(binary->file);
    free(binary);
}

const struct symbol_table *binary_symbols(struct binary *binary) {
    struct symbol_table *table = &binary->symbols;
    if (binary->has_read_symbols)
        return table;
    binary->has_read_symbols = true;
    bool full = (binary->debug && elf_symbols_add(table, binary->debug, ".symtab")) ||
                elf_symbols_add(table, binary->file, ".symtab");
    if (!full && (binary->mini_debug = elf_file_mini_debug(binary->file)))
        elf_symbols_add(table, binary->mini_debug, ".symtab");
    elf_symbols_add(table, binary->file, ".dynsym");
    elf_symbols_add_plt(table, binary->file);
    symbol_table_finish(table, UINT64_MAX);
    return table;
}

static const struct elf_file *dwarf_file(const struct binary *binary) {
    return binary->debug ? binary->debug : binary->file;
}

/* This unpacks every compressed section, which takes longer than all else that is done here. */
static Dwarf *dwarf_of(struct binary *binary) {
    if (binary->has_read_dwarf)
        return binary->dwarf;
    binary->has_read_dwarf = true;
    elf_file_unpack_dwarf(dwarf_file(binary));
    binary->dwarf = MEMORY_CHECKED(dwarf_begin_elf(dwarf_file(binary)->elf, DWARF_C_READ, NULL));
    if (binary->dwarf)
        dwarf_new_oom_handler(binary->dwarf, out_of_memory);
    return binary->dwarf;
}

void binary_source_frames(struct binary *binary, uint64_t address, bool with_lines,
                          source_frames *frames) {
    if (!dwarf_of(binary))
        return;
    errno = 0;
    if (!binary->inlines.dwarf)
        inlines_init(&binary->inlines, binary->dwarf);
    inlines_find(&binary->inlines, address, with_lines, frames);
    exit_if_allocation_failed();
}

Dwarf_Frame *binary_call_frame(struct binary *binary, uint64_t address) {
    if (!binary->has_read_eh_frame)
        binary->eh_frame = MEMORY_CHECKED(dwarf_getcfi_elf(binary->file->elf));
    binary->has_read_eh_frame = true;
    Dwarf_Frame *frame;
    if (MEMORY_CHECKED(dwarf_cfi_addrframe(binary->eh_frame, address, &frame)) == 0)
        return frame;
    bool has_table = elf_file_section(dwarf_file(binary), ".debug_frame", NULL) ||
                     elf_file_section(dwarf_file(binary), ".zdebug_frame", NULL);
    if (has_table &&
        MEMORY_CHECKED(dwarf_cfi_addrframe(dwarf_getcfi(dwarf_of(binary)), address, &frame)) == 0)
        return frame;
    return NULL;
}
