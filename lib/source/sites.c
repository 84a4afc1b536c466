#include "lib/source/sites.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/source/paths.h"

static struct site site_of(const struct frame *frame) {
    struct span module = frame->module;
    span_eat_end(&module, SPAN(" (deleted)"));
    return (struct site){
        .function = frame->bare,
        .library = frame->library,
        .file = SPAN(""),
        .module = module,
        .path = frame->file,
        .line = frame->line,
    };
}

/* The kernel's parts and JIT code have names of their own, in brackets. */
static bool is_in_file(const struct site *site) {
    return span_equal(site->library, span_basename(site->module)) && site->library.size;
}

static void label_libraries(struct sites *sites, uint32_t count) {
    uint32_t *ids = xcalloc(count, sizeof *ids);
    for (uint32_t id = 0; id < count; id++)
        ids[id] = is_in_file(&sites->by_frame[id])
                      ? paths_intern(&sites->modules, sites->by_frame[id].module)
                      : NO_ID;
    struct span *labels = paths_label(&sites->modules);
    for (uint32_t id = 0; id < count; id++)
        if (ids[id] != NO_ID)
            sites->by_frame[id].library = labels[ids[id]];
    free(labels);
    free(ids);
}

struct path_use {
    struct span library; /* The last that had the path. */
    bool is_shared;
};

static void label_files(struct sites *sites, uint32_t count) {
    uint32_t *ids = xcalloc(count, sizeof *ids);
    struct path_use *uses = xcalloc(count, sizeof *uses);
    for (uint32_t id = 0; id < count; id++) {
        const struct site *site = &sites->by_frame[id];
        ids[id] = site->path.size ? paths_intern(&sites->paths, site->path) : NO_ID;
        if (ids[id] == NO_ID || !site->library.size || site->path.data[0] == '/')
            continue;
        struct path_use *use = &uses[ids[id]];
        use->is_shared |= use->library.size && !span_equal(use->library, site->library);
        use->library = site->library;
    }
    struct span *labels = paths_label(&sites->paths);
    for (uint32_t id = 0; id < count; id++) {
        if (ids[id] == NO_ID)
            continue;
        sites->by_frame[id].file = labels[ids[id]];
        sites->by_frame[id].shares_path = uses[ids[id]].is_shared;
    }
    free(labels);
    free(uses);
    free(ids);
}

void sites_find(struct sites *sites, const struct profile *profile) {
    uint32_t count = frame_count(&profile->frames);
    sites->by_frame = xcalloc(count, sizeof *sites->by_frame);
    for (uint32_t id = 0; id < count; id++) {
        struct site site = site_of(profile_frame(profile, id));
        sites->has_libraries |= site.library.size > 0;
        sites->has_lines |= site.path.size > 0;
        sites->by_frame[id] = site;
    }
    label_libraries(sites, count);
    label_files(sites, count);
}

void sites_deinit(struct sites *sites) {
    free(sites->by_frame);

    names_deinit(&sites->modules);
    names_deinit(&sites->paths);
}

void site_format(struct buffer *out, const struct site *site, uint32_t line) {
    buffer_add(out, site->file);
    if (line)
        buffer_printf(out, ":%" PRIu32, line);
    if (site->shares_path && site->library.size)
        buffer_printf(out, " (%.*s)", SPAN_ARGS(site->library));
}
