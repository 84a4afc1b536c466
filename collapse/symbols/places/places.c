#include "collapse/symbols/places/places.h"

#include <stdlib.h>

void places_add(struct places *places, const char *root, char *path) {
    if (!path)
        return;
    struct place *place = VECTOR_PUSH(places->list);
    place->root = root;
    place->path = path;
}

void places_add_recorded(struct places *places, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *path = xvasprintf(format, arguments);
    va_end(arguments);
    const char *symfs = places->options->symfs;
    if (places->container)
        places_add(places, places->container, xasprintf("%s", path));
    places_add(places, NULL, symfs ? xasprintf("%s/%s", symfs, path) : xasprintf("%s", path));
    free(path);
}

void places_add_build_id(struct places *places, const struct build_id *id, const char *ending) {
    char text[41];
    build_id_format(id, text);
    if (id->size)
        places_add_recorded(places, "/usr/lib/debug/.build-id/%.2s/%s%s", text, text + 2, ending);
}

struct elf_file *places_open(struct places *places) {
    struct elf_file *file = NULL;
    for (size_t i = 0; i < places->list.count; i++) {
        struct place *place = &places->list.items[i];
        if (!file && (file = elf_file_open_in(place->root, place->path)) &&
            !places->accept(file, places->context)) {
            elf_file_close(file);
            file = NULL;
        }
        free(place->path);
    }
    free(places->list.items);
    places->list.items = NULL;
    places->list.count = places->list.capacity = 0;
    return file;
}

struct elf_file *places_fetch(struct places *places, enum debuginfod_kind kind,
                              const struct build_id *id, const char *name) {
    places_add(places, NULL, debuginfod_cache_path(kind, id));
    struct elf_file *file = places_open(places);
    if (file)
        return file;
    places_add(places, NULL, debuginfod_fetch(places->options->debuginfod, kind, id, name));
    return places_open(places);
}

struct elf_file *places_settle(const struct symbol_options *options, uint64_t question,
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
