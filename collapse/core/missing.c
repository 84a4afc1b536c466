#include "collapse/core/missing.h"

#include <stdlib.h>

#include "lib/base/utf8.h"

enum { WIDEST_PADDING = 80 };

void missing_files_deinit(struct missing_files *files) {
    names_deinit(&files->keys);
    free(files->list.items);
}

void missing_files_add(struct missing_files *files, const struct symbol_problems *problems) {
    const struct modules *modules = problems->modules;
    files->has_addresses |= problems->address_count > 0;
    for (size_t i = 0; i < modules->list.count; i++) {
        const struct module *module = modules->list.items[i];
        if (!problems->weights[i])
            continue;
        char id[41];
        build_id_format(&module->build_id, id);
        char *text = xasprintf("%s\t%s\t%s", id[0] ? id : "-", absence_name(module_absence(module)),
                               module->identity.path);
        uint32_t key = names_intern(&files->keys, span_of(text));
        free(text);
        if (key == files->list.count)
            *VECTOR_PUSH(files->list) = (struct missing_file){.key = key};
        weight_t *weight = &files->list.items[key].weight;
        *weight = MIN(*weight + problems->weights[i], WEIGHT_MAX);
    }
}

static int compare_files(const void *first, const void *second) {
    const struct missing_file *a = first, *b = second;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static void add_row(struct buffer *out, const char *weight, struct span key, size_t path_width) {
    struct span id = span_cut(&key, '\t'), reason = span_cut(&key, '\t');
    buffer_printf(out, "%16s  %-40.*s  ", weight, SPAN_ARGS(id));
    utf8_add_printable(out, key);
    buffer_printf(out, "%*s  %.*s\n", (int)(path_width - MIN(key.size, path_width)), "",
                  SPAN_ARGS(reason));
}

void missing_files_write(struct missing_files *files, struct buffer *out,
                         struct messages *messages) {
    if (!files->has_addresses)
        messages_note(messages, "the input has no addresses to name, so no file is listed; give "
                                "--missing the recording itself");
    size_t path_width = strlen("path");
    for (uint32_t i = 0; i < files->list.count; i++) {
        struct span path = names_get(&files->keys, i);
        span_cut(&path, '\t');
        span_cut(&path, '\t');
        path_width = MAX(path_width, MIN(path.size, WIDEST_PADDING));
    }
    if (files->list.count)
        qsort(files->list.items, files->list.count, sizeof *files->list.items, compare_files);
    add_row(out, "weight", SPAN("build id\treason\tpath"), path_width);
    struct buffer weight = {0};
    for (size_t i = 0; i < files->list.count; i++, weight.size = 0) {
        weight_format(&weight, files->list.items[i].weight);
        add_row(out, buffer_string(&weight), names_get(&files->keys, files->list.items[i].key),
                path_width);
    }
    buffer_deinit(&weight);
}
