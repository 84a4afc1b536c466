#include "top/sites.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/profile/place.h"
#include "top/paths.h"

static const struct frame_facts NO_FACTS = {.library = {"", 0}, .module = {"", 0}, .file = {"", 0}};

void sites_take_facts(struct sites *sites, struct profile *profile) {
    for (uint32_t id = 0; id < names_count(&profile->names); id++) {
        struct frame_facts facts;
        if (!frame_facts_cut(&profile->names.list.items[id], &facts))
            continue;
        while (sites->facts.count < id)
            *VECTOR_PUSH(sites->facts) = NO_FACTS;
        *VECTOR_PUSH(sites->facts) = facts;
    }
}

static struct site site_of(struct span name, struct frame_facts facts) {
    struct place place = place_split(name);
    span_eat_end(&facts.module, SPAN(" (deleted)"));
    if (span_equal(facts.file, SPAN("??")))
        facts.file.size = 0;
    return (struct site){
        .function = place.function,
        .library = facts.library.size ? facts.library : place.library,
        .file = SPAN(""),
        .module = facts.module,
        .path = facts.file.size ? facts.file : place.file,
        .line = facts.file.size ? facts.line : place.line,
        .name_hides_library = facts.library.size && !place.library.size,
    };
}

/* The kernel's parts and JIT code have names of their own, in brackets. */
static bool is_in_file(const struct site *site) {
    return span_equal(site->library, span_basename(site->module)) && site->library.size;
}

static void label_libraries(struct sites *sites, uint32_t count) {
    uint32_t *ids = xcalloc(count, sizeof *ids);
    for (uint32_t id = 0; id < count; id++)
        ids[id] = is_in_file(&sites->by_name[id])
                      ? paths_intern(&sites->modules, sites->by_name[id].module)
                      : NO_ID;
    struct span *labels = paths_label(&sites->modules);
    for (uint32_t id = 0; id < count; id++)
        if (ids[id] != NO_ID)
            sites->by_name[id].library = labels[ids[id]];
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
        const struct site *site = &sites->by_name[id];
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
        sites->by_name[id].file = labels[ids[id]];
        sites->by_name[id].shares_path = uses[ids[id]].is_shared;
    }
    free(labels);
    free(uses);
    free(ids);
}

void sites_find(struct sites *sites, const struct profile *profile) {
    uint32_t count = names_count(&profile->names);
    sites->by_name = xcalloc(count, sizeof *sites->by_name);
    for (uint32_t id = 0; id < count; id++) {
        struct site site = site_of(names_get(&profile->names, id),
                                   id < sites->facts.count ? sites->facts.items[id] : NO_FACTS);
        sites->has_libraries |= site.library.size > 0;
        sites->has_lines |= site.path.size > 0;
        sites->by_name[id] = site;
    }
    label_libraries(sites, count);
    label_files(sites, count);
}

void sites_deinit(struct sites *sites) {
    free(sites->by_name);
    free(sites->facts.items);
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
