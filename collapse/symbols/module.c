#include "collapse/symbols/module.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "collapse/symbols/elf/function_bounds.h"
#include "collapse/symbols/files/store.h"
#include "collapse/symbols/search_binary.h"
#include "lib/io/files.h"

/* A build beyond these is still found in a living process. */
enum { MOST_BUILDS_OF_A_PATH = 256 };

void modules_deinit(struct modules *modules) {
    for (size_t i = 0; i < modules->list.count; i++) {
        struct module *module = modules->list.items[i];
        if (module->kind == MODULE_FILE)
            binary_destroy(module->binary);
        jit_map_deinit(&module->jit_map);
        jit_dump_deinit(&module->jit_dump);
        symbol_table_deinit(&module->unnamed_functions);
        free(module->pids.items);
        free(module);
    }
    free(modules->list.items);
    for (size_t i = 0; i < modules->files.count; i++) {
        free(modules->files.items[i].ids.items);
        id_map_deinit(&modules->files.items[i].inodes);
    }
    free(modules->files.items);
    processes_deinit(&modules->processes);
    kernel_deinit(&modules->kernel);
    names_deinit(&modules->keys);
    names_deinit(&modules->paths);
    arena_deinit(&modules->text);
}

void modules_set_input(struct modules *modules, const char *path, int64_t written_at) {
    struct span folder = span_of(path ? path : "");
    modules->written_at = written_at;
    if (!span_equal(span_basename(folder), SPAN("data")))
        return;
    span_eat_end(&folder, SPAN("data"));
    char *kallsyms = xasprintf("%.*skcore_dir/kallsyms", SPAN_ARGS(folder));
    modules->kernel.recorded_kallsyms = arena_copy(&modules->text, kallsyms, strlen(kallsyms));
    free(kallsyms);
}

struct module *modules_intern(struct modules *modules, struct span path, struct module model) {
    struct identity *identity = &model.identity;
    identity->deleted = span_eat_end(&path, SPAN(" (deleted)"));
    uint64_t facts[] = {model.kind,           identity->deleted, identity->inode,
                        identity->generation, model.start,       identity->build_id.size};
    struct buffer key = {0};
    buffer_add(&key, (struct span){(const char *)facts, sizeof facts});
    buffer_add(&key,
               (struct span){(const char *)identity->build_id.bytes, identity->build_id.size});
    buffer_add(&key, path);
    model.id = names_intern(&modules->keys, buffer_span(&key));
    buffer_deinit(&key);
    if (model.id == modules->list.count) {
        identity->path = arena_copy(&modules->text, path.data, path.size);
        *VECTOR_PUSH(modules->list) = memcpy(xmalloc(sizeof model), &model, sizeof model);
    }
    return modules->list.items[model.id];
}

static struct path_files *files_at(struct modules *modules, struct span path) {
    uint32_t at = names_intern(&modules->paths, path);
    if (at == modules->files.count)
        *VECTOR_PUSH(modules->files) = (struct path_files){0};
    return &modules->files.items[at];
}

void modules_add_user(struct modules *modules, struct module *module, int32_t pid,
                      uint64_t address) {
    if (module->kind != MODULE_FILE && module->kind != MODULE_JIT)
        return;
    pthread_mutex_lock(&modules->lock);
    if (!module->pids.count && module->identity.inode)
        id_map_intern(&files_at(modules, span_of(module->identity.path))->inodes,
                      module->identity.inode);
    if (!module->pids.count || VECTOR_LAST(module->pids) != pid)
        *VECTOR_PUSH(module->pids) = pid;
    /* Files make better landmarks than JIT code, but a forked child may map none of its own. */
    bool is_file = module->kind == MODULE_FILE;
    if (is_file || !processes_first_address(&modules->processes, pid))
        processes_add_landmark(
            &modules->processes, pid,
            (struct landmark){.address = address, .path = is_file ? module->identity.path : ""});
    pthread_mutex_unlock(&modules->lock);
}

void modules_expect(struct modules *modules, struct span path, struct build_id id) {
    span_eat_end(&path, SPAN(" (deleted)"));
    pthread_mutex_lock(&modules->lock);
    struct path_files *files = files_at(modules, path);
    files->listed++;
    bool is_new = id.size && files->ids.count < MOST_BUILDS_OF_A_PATH;
    for (size_t i = 0; is_new && i < files->ids.count; i++)
        is_new = !build_id_equal(&files->ids.items[i], &id);
    if (is_new)
        *VECTOR_PUSH(files->ids) = id;
    pthread_mutex_unlock(&modules->lock);
}

static struct provenance provenance_of(const struct modules *modules) {
    struct provenance provenance = kernel_provenance(&modules->kernel.identity);
    provenance.written_at = modules->written_at;
    return provenance;
}

/* The view of the latest process that mapped the module and still runs with a root of its own. */
static struct process_view find_container(struct modules *modules, const struct module *module,
                                          const struct provenance *provenance) {
    struct process_view view = {0};
    if (modules->options->symfs || !provenance->is_this_kernel)
        return view;
    for (size_t i = module->pids.count; i-- && !view.root[0];)
        view = processes_view(&modules->processes, module->pids.items[i], provenance);
    return view;
}

static struct binary_result search_file(const struct module *module, struct modules *modules) {
    const struct identity *identity = &module->identity;
    struct build_id listed[MOST_BUILDS_OF_A_PATH];
    struct binary_request request = {
        .identity = identity, .provenance = provenance_of(modules), .listed_ids = listed};
    if (module->only_adds_source)
        request.provenance.written_at = 0;
    pthread_mutex_lock(&modules->lock);
    const struct path_files *files = files_at(modules, span_of(identity->path));
    for (size_t i = 0; i < files->ids.count; i++)
        listed[request.listed_count++] = files->ids.items[i];
    /* Elsewhere no inode could settle the doubt, and the build id is all there is to go by. */
    request.has_unlisted_files = request.provenance.is_this_machine && !modules->options->symfs &&
                                 files->inodes.keys.count > files->listed;
    struct process_view view = find_container(modules, module, &request.provenance);
    pthread_mutex_unlock(&modules->lock);
    request.container = view.root[0] ? view.root : NULL;
    return search_binary(modules->options, &request);
}

struct elf_file *module_find_file(const struct module *module, struct modules *modules) {
    return module->kind == MODULE_FILE ? search_file(module, modules).file : NULL;
}

static enum module_state open_file(struct module *module, struct modules *modules) {
    struct binary_result result = search_file(module, modules);
    module->absence = result.absence;
    if (!module->only_adds_source)
        module->build_id = result.build_id;
    module->binary = binary_create(modules->options, module->identity.path, result.file);
    module->by_function = modules->options->by_function;
    return result.file ? MODULE_FOUND : MODULE_MISSING;
}

static bool read_whole(const char *root, const char *path, struct buffer *out) {
    bool found = path && file_read_regular_in(root, path, out);
    if (!found)
        out->size = 0;
    return found;
}

/* A process names its JIT map after the pid that it has inside its container. */
static bool read_in_container(struct modules *modules, int32_t pid, const char *path,
                              const struct provenance *provenance, struct buffer *out) {
    pthread_mutex_lock(&modules->lock);
    processes_forget_view(&modules->processes, pid);
    struct process_view view = processes_view(&modules->processes, pid, provenance);
    pthread_mutex_unlock(&modules->lock);
    if (!view.inner_pid)
        return false;
    char outer_map[32], inner_map[32];
    snprintf(outer_map, sizeof outer_map, "/tmp/perf-%d.map", pid);
    snprintf(inner_map, sizeof inner_map, "/tmp/perf-%d.map", view.inner_pid);
    return read_whole(view.root[0] ? view.root : NULL,
                      strcmp(path, outer_map) == 0 ? inner_map : path, out);
}

static bool find_process_file(struct modules *modules, int32_t pid, const char *path,
                              struct buffer *out) {
    struct provenance provenance = provenance_of(modules);
    const char *symfs = modules->options->symfs;
    char *copy = symfs ? xasprintf("%s/%s", symfs, path) : NULL;
    bool found =
        read_whole(NULL, copy, out) ||
        (provenance.is_this_kernel && read_in_container(modules, pid, path, &provenance, out)) ||
        ((!symfs || provenance.is_this_kernel) && read_whole(NULL, path, out));
    free(copy);
    return found;
}

static bool read_process_file(struct modules *modules, int32_t pid, const char *path,
                              struct buffer *out, uint64_t *question) {
    pthread_mutex_lock(&modules->lock);
    *question = symbol_question("process file %d %" PRIx64 " %s", pid,
                                processes_first_address(&modules->processes, pid), path);
    pthread_mutex_unlock(&modules->lock);
    struct stored_answer saved = symbol_store_find(modules->options->saved, *question);
    bool found = saved.is_known ? read_whole(NULL, saved.path, out)
                                : find_process_file(modules, pid, path, out);
    free(saved.path);
    return found;
}

bool modules_read_process_file(struct modules *modules, int32_t pid, const char *path,
                               struct buffer *out) {
    uint64_t question;
    bool found = read_process_file(modules, pid, path, out, &question);
    if (found)
        symbol_store_add(modules->options->saving, question, path, buffer_span(out));
    else
        symbol_store_add_absence(modules->options->saving, question, ABSENCE_NOT_FOUND);
    return found;
}

bool module_has_jit_map(const struct module *module, struct modules *modules) {
    struct buffer text = {0};
    bool found = read_process_file(modules, module->pids.items[0], module->identity.path, &text,
                                   &(uint64_t){0});
    buffer_deinit(&text);
    return found;
}

static enum module_state open_jit_map(struct module *module, struct modules *modules) {
    struct buffer text = {0};
    int32_t pid = module->pids.count ? module->pids.items[0] : 0;
    bool found = modules_read_process_file(modules, pid, module->identity.path, &text);
    jit_map_parse(&module->jit_map, buffer_span(&text));
    buffer_deinit(&text);
    return found ? MODULE_FOUND : MODULE_MISSING;
}

static enum module_state open_kernel(struct module *module, struct modules *modules) {
    bool part = module->kind == MODULE_KERNEL_PART;
    kernel_load(&modules->kernel, modules->options);
    module->kallsyms = kernel_symbols(&modules->kernel, part ? module->identity.path : NULL,
                                      module->start, &module->kernel_shift);
    module->binary = part ? NULL : modules->kernel.vmlinux;
    if (!part)
        module->build_id = modules->kernel.identity.build_id;
    return module->kallsyms || module->binary ? MODULE_FOUND : MODULE_MISSING;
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

static bool is_same_file(const struct elf_file *a, const struct elf_file *b) {
    if (!a || !b)
        return a == b;
    return a->path && b->path && strcmp(a->path, b->path) == 0 && a->question == b->question &&
           a->status.st_dev == b->status.st_dev && a->status.st_ino == b->status.st_ino &&
           a->modified_at == b->modified_at;
}

void module_offer_binary(struct module *module, struct modules *modules, struct binary **binary) {
    module_open(module, modules);
    struct binary *own = module->binary;
    if (own && is_same_file(own->file, (*binary)->file) &&
        is_same_file(own->debug, (*binary)->debug)) {
        module->binary = *binary;
        *binary = own;
    }
}

bool module_is_stripped(const struct module *module) {
    const struct binary *binary = module->binary;
    return module->kind == MODULE_FILE && binary &&
           !elf_file_section(binary->file, ".symtab", NULL) &&
           !(binary->debug && elf_file_section(binary->debug, ".symtab", NULL));
}

static struct symbol find_unnamed_function(struct module *module, uint64_t address) {
    struct symbol_table *table = &module->unnamed_functions;
    if (!module->has_read_unnamed_functions)
        function_bounds_add(table, module->binary->file,
                            span_basename(span_of(module->identity.path)));
    module->has_read_unnamed_functions = true;
    return symbol_table_find(table, address);
}

static bool address_in_file(const struct module *module, uint64_t offset, uint64_t *address) {
    const struct elf_file *file = module->binary->file;
    if (!module->is_relative || !file->loaded.count)
        return elf_file_address(file, offset, address);
    *address = file->loaded.items[0].p_vaddr + offset;
    return true;
}

struct resolution module_resolve(struct module *module, uint64_t offset) {
    struct resolution result = {.address = offset - module->kernel_shift};
    if (module->kind == MODULE_KERNEL_SYMBOL) {
        result.symbol.name = module->identity.path;
    } else if (module->kind == MODULE_JIT_DUMP) {
        result.symbol.name = jit_dump_name(&module->jit_dump, offset);
    } else if (module->kallsyms) {
        result.symbol = kallsyms_find(module->kallsyms, result.address);
    } else if (module->kind == MODULE_KERNEL && module->binary) {
        result.symbol = symbol_table_find_next(binary_symbols(module->binary), result.address,
                                               &module->last_symbol);
        result.binary = module->binary;
    } else if (module->binary && address_in_file(module, offset, &result.address)) {
        result.symbol = symbol_table_find_next(binary_symbols(module->binary), result.address,
                                               &module->last_symbol);
        result.binary = module->binary;
        result.is_made_up = !result.symbol.name && module->by_function;
        if (result.is_made_up)
            result.symbol = find_unnamed_function(module, result.address);
    }
    return result;
}
