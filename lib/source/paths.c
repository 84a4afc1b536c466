#include "lib/source/paths.h"

#include <stdlib.h>

uint32_t paths_intern(struct names *paths, struct span path) {
    struct buffer plain = {0};
    size_t root = span_starts(path, SPAN("/")), folders = 0;
    buffer_add(&plain, span_head(path, root));
    while (path.size) {
        struct span part = span_cut(&path, '/');
        bool goes_up = span_equal(part, SPAN(".."));
        if (goes_up && folders) {
            plain.size -= span_basename(buffer_span(&plain)).size;
            plain.size -= plain.size > root;
            folders--;
        } else if (part.size && !span_equal(part, SPAN("."))) {
            buffer_add_string(&plain, plain.size > root ? "/" : "");
            buffer_add(&plain, part);
            folders += !goes_up;
        }
    }
    uint32_t id = names_intern(paths, buffer_span(&plain));
    buffer_deinit(&plain);
    return id;
}

static size_t shared_end(struct span a, struct span b) {
    size_t size = 0;
    while (size < MIN(a.size, b.size) && a.data[a.size - 1 - size] == b.data[b.size - 1 - size])
        size++;
    return size;
}

static int compare_from_end(const void *left, const void *right, void *paths) {
    struct span a = names_get(paths, *(const uint32_t *)left),
                b = names_get(paths, *(const uint32_t *)right);
    size_t shared = shared_end(a, b);
    a.size -= shared;
    b.size -= shared;
    return span_last(a) - span_last(b);
}

struct span *paths_label(const struct names *paths) {
    uint32_t count = names_count(paths), *order = xcalloc(count, sizeof *order);
    struct span *labels = xcalloc(count, sizeof *labels);
    for (uint32_t id = 0; id < count; id++)
        order[id] = id;
    qsort_r(order, count, sizeof *order, compare_from_end, (void *)paths);
    for (uint32_t at = 0; at < count; at++) {
        struct span path = names_get(paths, order[at]);
        size_t before = at ? shared_end(path, names_get(paths, order[at - 1])) : 0;
        size_t after = at + 1 < count ? shared_end(path, names_get(paths, order[at + 1])) : 0;
        struct span own = span_head(path, path.size - MAX(before, after));
        labels[order[at]] = span_between(span_basename(own).data, span_end(path));
    }
    free(order);
    return labels;
}
