#include "collapse/locations/early_symbols.h"

#include <stdlib.h>

/* What is read early is all held at once, so no more DWARF is begun beyond this size. */
enum { ENOUGH_DWARF = 32 << 20 };

/* Smaller files are read side by side at the end, which is quicker for words-dwarf.data. */
enum { LARGE_FILE = 8 << 20 };

struct early_binary {
    struct binary *binary;
    bool is_taken;
};

void early_symbols_deinit(struct early_symbols *early) {
    for (size_t i = 0; i < early->binaries.count; i++)
        binary_destroy(early->binaries.items[i].binary);
    free(early->binaries.items);
}

/* The next module that has an address and that no thread has taken, or NO_ID. */
static uint32_t take_module(struct early_symbols *early) {
    const struct locations *locations = early->shared->locations;
    uint32_t taken = NO_ID;
    pthread_mutex_lock(&early->shared->addresses_lock);
    while (taken == NO_ID && early->addresses_seen < locations->addresses.count) {
        uint32_t module = locations->addresses.items[early->addresses_seen++].module;
        while (early->binaries.count <= module)
            *VECTOR_PUSH(early->binaries) = (struct early_binary){0};
        if (!early->binaries.items[module].is_taken)
            taken = module;
        early->binaries.items[module].is_taken = true;
    }
    pthread_mutex_unlock(&early->shared->addresses_lock);
    return taken;
}

static void read_module(struct early_symbols *early, uint32_t id) {
    struct shared_locations *shared = early->shared;
    struct modules *modules = &shared->locations->modules;
    pthread_mutex_lock(&shared->modules_lock);
    const struct module *module = modules->list.items[id];
    struct elf_file *file = module_find_file(module, modules);
    pthread_mutex_unlock(&shared->modules_lock);
    if (!file || file->status.st_size < LARGE_FILE) {
        elf_file_close(file);
        return;
    }

    struct binary *binary = binary_create(modules->options, module->identity.path, file);
    uint64_t dwarf_size = binary_dwarf_size(binary);
    pthread_mutex_lock(&shared->addresses_lock);
    early->binaries.items[id].binary = binary;
    bool loads_dwarf = dwarf_size && early->dwarf_size < ENOUGH_DWARF;
    early->dwarf_size += dwarf_size;
    pthread_mutex_unlock(&shared->addresses_lock);
    if (loads_dwarf)
        binary_load_dwarf(binary, early->workers);
    binary_symbols(binary);
}

void early_symbols_read(struct early_symbols *early) {
    const struct symbol_options *options = early->shared->locations->modules.options;
    /* A file that turns out to be the wrong one must leave nothing fetched or saved. */
    if (options->debuginfod || options->saving)
        return;
    for (uint32_t module; (module = take_module(early)) != NO_ID;)
        read_module(early, module);
}

void early_symbols_finish(struct early_symbols *early) {
    struct modules *modules = &early->shared->locations->modules;
    for (size_t i = 0; i < early->binaries.count; i++)
        if (early->binaries.items[i].binary)
            module_offer_binary(modules->list.items[i], modules, &early->binaries.items[i].binary);
}
