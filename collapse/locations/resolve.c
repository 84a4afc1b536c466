/* Naming the locations. Reading a module's symbols and DWARF is the work that threads share. */
#include <stdlib.h>

#include "collapse/locations/locations.h"
#include "collapse/locations/resolver.h"
#include "lib/base/pipeline.h"
#include "lib/base/sort.h"

struct place {
    uint64_t key; /* First the module, and then the offset. */
    uint32_t location;
};

struct job {
    struct locations *locations;
    struct collector *collector;
    struct place *places; /* Sorted by module. */
    size_t next;
};

struct worker {
    struct job *job;
    struct names names;
    struct namer namer;
    struct resolver resolver;
    struct name_map map;
    struct place *places; /* Those of one module. */
    size_t count;
    id_list frames; /* Location after location, each leaf first. */
    id_list ends;
};

static void init_worker(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    worker->namer =
        (struct namer){.options = &job->collector->settings->naming, .names = &worker->names};
    worker->resolver =
        (struct resolver){.options = job->locations->modules.options, .namer = &worker->namer};
}

static void deinit_worker(void *context) {
    struct worker *worker = context;
    resolver_deinit(&worker->resolver);
    namer_deinit(&worker->namer);
    names_deinit(&worker->names);
    name_map_deinit(&worker->map);
    free(worker->frames.items);
    free(worker->ends.items);
}

static bool take(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    size_t count = job->locations->list.count, first = job->next;
    while (job->next < count && job->places[job->next].key == job->places[first].key)
        job->next++;
    worker->places = job->places + first;
    worker->count = job->next - first;
    return job->next < count;
}

static void name_address(struct worker *worker, struct location *location) {
    struct modules *modules = &worker->job->locations->modules;
    struct module *module = modules->list.items[location->module];
    module_open(module, modules);
    struct resolution resolution = module_resolve(module, location->offset);
    if (resolution.symbol.is_reused)
        location->flags |= LOCATION_REUSED;
    struct frame frame = {
        .symbol = span_of(resolution.symbol.name ? resolution.symbol.name : ""),
        .dso = span_of(location->flags & LOCATION_UNMAPPED ? "[unknown]" : module->identity.path),
        .address = location->shown,
    };
    frame.space = location->flags & LOCATION_KERNEL ? SPACE_KERNEL
                  : module->is_jit                  ? SPACE_JIT
                                                    : SPACE_USER;
    resolver_add_frames(&worker->resolver, frame, &resolution, location->flags & LOCATION_RETURNS,
                        &worker->frames);
}

static void process(void *context) {
    struct worker *worker = context;
    const struct locations *locations = worker->job->locations;
    worker->frames.count = worker->ends.count = 0;
    for (size_t i = 0; i < worker->count; i++)
        worker->places[i].key = locations->list.items[worker->places[i].location].offset;
    sort_by_key(worker->places, worker->count, sizeof *worker->places);
    for (size_t i = 0; i < worker->count; i++) {
        struct location *location = &locations->list.items[worker->places[i].location];
        if (location->module == NO_ID)
            *VECTOR_PUSH(worker->frames) = names_intern(
                &worker->names, names_get(&locations->fixed_names, (uint32_t)location->offset));
        else
            name_address(worker, location);
        *VECTOR_PUSH(worker->ends) = (uint32_t)worker->frames.count;
    }
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct locations *locations = worker->job->locations;
    const uint32_t *ids =
        name_map_update(&worker->map, &worker->names, &worker->job->collector->profile.names);
    for (uint32_t i = 0, start = 0; i < worker->count; start = worker->ends.items[i++]) {
        uint32_t count = worker->ends.items[i] - start;
        locations->named.items[worker->places[i].location] =
            (struct location_names){.count = count,
                                    .first = count == 1 ? ids[worker->frames.items[start]]
                                                        : (uint32_t)locations->names.count};
        for (uint32_t at = count == 1 ? 0 : count; at--;)
            *VECTOR_PUSH(locations->names) = ids[worker->frames.items[start + at]];
    }
    return NULL;
}

void locations_name(struct locations *locations, struct collector *collector) {
    static const struct pipeline_steps steps = {.worker_size = sizeof(struct worker),
                                                .init_worker = init_worker,
                                                .deinit_worker = deinit_worker,
                                                .take = take,
                                                .process = process,
                                                .commit = commit,
                                                .any_order = true};
    size_t count = locations->named.count = locations->list.count;
    struct job job = {.locations = locations,
                      .collector = collector,
                      .places = xcalloc(count, sizeof *job.places),
                      .next = 0};
    VECTOR_RESERVE(locations->named, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct location *location = &locations->list.items[i];
        job.places[i] = (struct place){.key = location->module + 1, .location = i};
        if (location->module != NO_ID &&
            locations->modules.list.items[location->module]->kind == MODULE_KERNEL_PART)
            locations->modules.kernel.needs_modules = true;
    }
    sort_by_key(job.places, count, sizeof *job.places);
    error_destroy(pipeline_run(&steps, &job, collector->settings->parallelism.workers));
    free(job.places);
}
