#include "collapse/symbols/binary.h"

#include <stdlib.h>

#include "collapse/symbols/debug_info.h"
#include "collapse/symbols/elf/elf_symbols.h"

struct binary *binary_create(const struct symbol_options *options, const char *path,
                             struct elf_file *file) {
    if (!file)
        return NULL;
    struct binary *binary = xcalloc(1, sizeof *binary);
    binary->file = file;
    binary->options = *options;
    if (!elf_file_has_dwarf(file))
        binary->debug = search_debug_file(options, path, file);
    return binary;
}

void binary_destroy(struct binary *binary) {
    if (!binary)
        return;
    free(binary->dwarf_problem);
    binary_unload_dwarf(binary);
    symbol_table_deinit(&binary->symbols);
    call_frames_deinit(&binary->call_frames);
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

uint64_t binary_dwarf_size(const struct binary *binary) {
    if (!binary->options.inlines && !binary->options.lines)
        return 0;
    struct section info = section_find(dwarf_file(binary), "info");
    /* One that cannot be read still counts, so that it is tried and reported. */
    return MAX(info.size, info.packing == SECTION_UNREADABLE);
}

static void read_symbols(void *binary) {
    binary_symbols(binary);
}

void binary_load_dwarf(struct binary *binary, unsigned workers) {
    struct companion_search search = {
        .options = &binary->options, .binary = binary->file, .debug = binary->debug};
    if (!binary->debug_info)
        binary->debug_info = debug_info_create(
            search, (struct extra_work){.run = read_symbols, .context = binary}, workers);
}

void binary_unload_dwarf(struct binary *binary) {
    debug_info_destroy(binary->debug_info);
    binary->debug_info = NULL;
}

static void note_problem(struct binary *binary) {
    free(binary->dwarf_problem);
    binary->dwarf_problem = debug_info_describe_problem(binary->debug_info);
}

void binary_find_sources(struct binary *binary, const uint64_t *addresses, size_t count,
                         unsigned workers, struct source_batch *batch) {
    binary_load_dwarf(binary, workers);
    source_batch_init(batch, binary->debug_info, addresses, count, workers);
    note_problem(binary);
}

void binary_find_last_sources(struct binary *binary, const uint64_t *addresses, size_t count,
                              unsigned workers, struct source_batch *batch) {
    binary_load_dwarf(binary, workers);
    source_batch_init_once(batch, binary->debug_info, addresses, count, workers);
    note_problem(binary);
}

Dwarf_Frame *binary_call_frame(struct binary *binary, uint64_t address) {
    return call_frames_find(&binary->call_frames, binary->file, dwarf_file(binary), address);
}
