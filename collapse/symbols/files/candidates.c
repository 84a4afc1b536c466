#include "collapse/symbols/files/candidates.h"

#include <stdlib.h>

void candidates_add(struct candidates *candidates, const char *root, char *path) {
    if (!path)
        return;
    struct candidate *candidate = VECTOR_PUSH(candidates->list);
    candidate->root = root;
    candidate->path = path;
}

void candidates_add_recorded(struct candidates *candidates, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *path = xvasprintf(format, arguments);
    va_end(arguments);
    const char *symfs = candidates->options->symfs;
    if (candidates->container)
        candidates_add(candidates, candidates->container, xasprintf("%s", path));
    candidates_add(candidates, NULL,
                   symfs ? xasprintf("%s/%s", symfs, path) : xasprintf("%s", path));
    free(path);
}

void candidates_add_build_id(struct candidates *candidates, const struct build_id *id,
                             const char *ending) {
    char text[41];
    build_id_format(id, text);
    if (id->size)
        candidates_add_recorded(candidates, "/usr/lib/debug/.build-id/%.2s/%s%s", text, text + 2,
                                ending);
}

struct elf_file *candidates_open(struct candidates *candidates) {
    struct elf_file *file = NULL;
    for (size_t i = 0; i < candidates->list.count; i++) {
        struct candidate *candidate = &candidates->list.items[i];
        if (!file && (file = elf_file_open_in(candidate->root, candidate->path)) &&
            !candidates->accept(file, candidates->context)) {
            elf_file_close(file);
            file = NULL;
        }
        free(candidate->path);
    }
    free(candidates->list.items);
    candidates->list.items = NULL;
    candidates->list.count = candidates->list.capacity = 0;
    return file;
}

struct elf_file *candidates_fetch(struct candidates *candidates, enum debuginfod_kind kind,
                                  const struct build_id *id, const char *name) {
    candidates_add(candidates, NULL, debuginfod_cache_path(kind, id));
    struct elf_file *file = candidates_open(candidates);
    if (file)
        return file;
    candidates_add(candidates, NULL,
                   debuginfod_fetch(candidates->options->debuginfod, kind, id, name));
    return candidates_open(candidates);
}

struct elf_file *candidates_settle(const struct symbol_options *options, uint64_t question,
                                   const char *name, struct elf_file *file, enum absence absence) {
    if (!file) {
        symbol_store_add_absence(options->saving, question, absence);
        return NULL;
    }
    file->question = question;
    if (options->saving)
        symbol_store_add(options->saving, question, name, elf_file_bytes(file));
    return file;
}
