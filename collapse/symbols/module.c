#include "collapse/symbols/module.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/io/files.h"

void modules_deinit(struct modules *modules) {
    for (size_t i = 0; i < modules->list.count; i++) {
        struct module *module = modules->list.items[i];
        if (module->kind == MODULE_FILE)
            binary_destroy(module->binary);
        symbol_table_deinit(&module->jit);
        jit_dump_deinit(&module->jit_dump);
        free(module);
    }
    free(modules->list.items);
    free(modules->ids.items);
    kernel_deinit(&modules->kernel);
    names_deinit(&modules->keys);
    names_deinit(&modules->id_paths);
    arena_deinit(&modules->text);
}

struct module *modules_intern(struct modules *modules, struct span path, struct module model) {
    struct identity *identity = &model.identity;
    identity->deleted = span_eat_end(&path, SPAN(" (deleted)"));
    char id_text[41];
    build_id_format(&identity->build_id, id_text);
    char *key =
        xasprintf("%d %d %s %" PRIx64 " %x %" PRIx64 " %.*s", model.kind, identity->deleted,
                  id_text, identity->inode, identity->generation, model.start, SPAN_ARGS(path));
    model.id = names_intern(&modules->keys, span_of(key));
    free(key);
    if (model.id == modules->list.count) {
        identity->path = arena_copy(&modules->text, path.data, path.size);
        identity->recorded_at = modules->recorded_at;
        *VECTOR_PUSH(modules->list) = memcpy(xmalloc(sizeof model), &model, sizeof model);
    }
    return modules->list.items[model.id];
}

void modules_expect(struct modules *modules, struct span path, struct build_id id) {
    span_eat_end(&path, SPAN(" (deleted)"));
    if (names_intern(&modules->id_paths, path) == modules->ids.count)
        *VECTOR_PUSH(modules->ids) = id;
}

static struct elf_file *own_vdso(const struct modules *modules, const struct identity *identity) {
    if (modules->options->symfs || strcmp(identity->path, "[vdso]") != 0)
        return NULL;
    struct elf_file *file = elf_file_own_vdso();
    if (file && !(identity->build_id.size ? build_id_equal(&identity->build_id, &file->build_id)
                                          : kernel_is_running(&modules->kernel.identity))) {
        elf_file_close(file);
        return NULL;
    }
    return file;
}

static enum module_state open_file(struct module *module, const struct modules *modules) {
    struct identity *identity = &module->identity;
    uint32_t expected = names_find(&modules->id_paths, span_of(identity->path));
    if (!identity->build_id.size && expected != NO_ID)
        identity->build_id = modules->ids.items[expected];
    bool changed = false;
    struct elf_file *file = own_vdso(modules, identity);
    if (!file)
        file = search_binary(modules->options, identity, &changed);
    module->binary = binary_create(modules->options, identity->path, file);
    return file ? MODULE_FOUND : changed ? MODULE_CHANGED : MODULE_MISSING;
}

/* Lines of `START SIZE name`, in hexadecimal. */
static void parse_jit_map(struct symbol_table *table, struct span text) {
    table->latest_wins = true;
    while (text.size) {
        struct span line = span_cut(&text, '\n');
        uint64_t start, size;
        if (!span_to_hex(span_cut_word(&line), &start) || !span_to_hex(span_cut_word(&line), &size))
            continue;
        line = span_trim(line);
        symbol_table_add(table, arena_copy(&table->text, line.data, line.size), start, size,
                         BINDING_GLOBAL);
    }
    symbol_table_finish(table, 0);
}

bool modules_read_process_file(struct modules *modules, int32_t pid, const char *path,
                               struct buffer *out) {
    (void)pid;
    char *rooted = search_rooted(modules->options, path);
    bool found = file_read_regular(rooted, out) ||
                 (modules->options->symfs && kernel_is_running(&modules->kernel.identity) &&
                  file_read_regular(path, out));
    free(rooted);
    return found;
}

static enum module_state open_jit_map(struct module *module, struct modules *modules) {
    struct buffer text = {0};
    bool found = modules_read_process_file(modules, 0, module->identity.path, &text);
    parse_jit_map(&module->jit, buffer_span(&text));
    buffer_deinit(&text);
    return found ? MODULE_FOUND : MODULE_MISSING;
}

static enum module_state open_kernel(struct module *module, struct modules *modules) {
    bool part = module->kind == MODULE_KERNEL_PART;
    kernel_load(&modules->kernel, modules->options);
    module->kernel_table = kernel_symbols(&modules->kernel, part ? module->identity.path : NULL,
                                          module->start, &module->kernel_shift);
    module->binary = part ? NULL : modules->kernel.vmlinux;
    return module->kernel_table ? MODULE_FOUND : MODULE_MISSING;
}

void module_open(struct module *module, struct modules *modules) {
    if (module->state != MODULE_UNOPENED)
        return;
    if (module->kind == MODULE_FILE)
        module->state = open_file(module, modules);
    else if (module->kind == MODULE_JIT)
        module->state = open_jit_map(module, modules);
    else if (module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_PART)
        module->state = open_kernel(module, modules);
    else
        module->state = MODULE_FOUND;
}

struct resolution module_resolve(struct module *module, uint64_t offset) {
    struct resolution result = {.address = offset - module->kernel_shift};
    if (module->kind == MODULE_KERNEL_SYMBOL) {
        result.symbol.name = module->identity.path;
    } else if (module->kind == MODULE_JIT) {
        result.symbol = symbol_table_find(&module->jit, offset);
    } else if (module->kind == MODULE_JIT_DUMP) {
        result.symbol.name = jit_dump_name(&module->jit_dump, offset);
    } else if (module->kernel_table) {
        result.symbol = symbol_table_find(module->kernel_table, result.address);
        result.binary = module->binary;
    } else if (module->binary && elf_file_address(module->binary->file, offset, &result.address)) {
        result.symbol = symbol_table_find(binary_symbols(module->binary), result.address);
        result.binary = module->binary;
    }
    return result;
}
