#include "collapse/locations/resolve.h"

#include <stdlib.h>

#include "collapse/locations/frame_finder.h"
#include "collapse/locations/space.h"
#include "lib/base/pipeline.h"
#include "lib/base/sort.h"

struct sorted_address {
    uint64_t key; /* The module at first, and the offset once a worker has taken the module. */
    uint32_t id;
};

struct job {
    struct locations *locations;
    struct sorted_address *sorted;
    size_t next;
};

struct worker {
    struct job *job;
    struct frame_table table;
    struct frame_finder finder;
    struct name_map map;
    struct sorted_address *addresses; /* Those of one module. */
    size_t count;
    id_list frames; /* Address after address, each leaf first. */
    id_list ends;
};

static void init_worker(void *context) {
    struct worker *worker = context;
    const struct locations *locations = worker->job->locations;
    worker->table.detail = locations->frames.detail;
    worker->finder =
        (struct frame_finder){.options = locations->modules.options, .table = &worker->table};
}

static void deinit_worker(void *context) {
    struct worker *worker = context;
    frame_finder_deinit(&worker->finder);
    frame_table_deinit(&worker->table);
    name_map_deinit(&worker->map);
    free(worker->frames.items);
    free(worker->ends.items);
}

static bool take(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    size_t count = job->locations->addresses.count, first = job->next;
    while (job->next < count && job->sorted[job->next].key == job->sorted[first].key)
        job->next++;
    worker->addresses = job->sorted + first;
    worker->count = job->next - first;
    return job->next < count;
}

static void set_jit_source(struct frame *frame, const struct jit_dump *dump,
                           const struct address *address) {
    bool step_back = (address->flags & ADDRESS_RETURNS) && (uint32_t)address->offset;
    const char *file = jit_dump_source(dump, address->offset - step_back, &frame->line);
    frame->file = span_of(file ? file : "");
    frame->has_line = frame->file.size > 0;
}

/* FRAME holds what all addresses of the module have in common. */
static void resolve_address(struct worker *worker, struct module *module, struct frame frame,
                            struct address *address) {
    struct resolution resolution = module_resolve(module, address->offset);
    if (address->flags & ADDRESS_FUNCTION_ONLY)
        resolution.binary = NULL;
    if (module->kind == MODULE_JIT_DUMP)
        set_jit_source(&frame, &module->jit_dump, address);
    if (resolution.symbol.is_reused)
        address->flags |= ADDRESS_REUSED;
    frame.function = span_of(resolution.symbol.name ? resolution.symbol.name : "");
    frame.address = address->shown;
    if (address->flags & ADDRESS_UNMAPPED)
        frame.module = SPAN("[unknown]");
    if (address->flags & ADDRESS_KERNEL)
        frame.space = SPACE_KERNEL;
    frame_finder_add(&worker->finder, frame, &resolution, address->flags & ADDRESS_RETURNS,
                     &worker->frames);
}

static void process(void *context) {
    struct worker *worker = context;
    struct locations *locations = worker->job->locations;
    worker->frames.count = worker->ends.count = 0;
    if (!worker->count)
        return;
    struct module *module = locations->modules.list.items[worker->addresses->key];
    struct frame common = {.module = span_of(module->identity.path)};
    common.space = space_of_module(common.module) == SPACE_JIT ? SPACE_JIT : SPACE_USER;
    module_open(module, &locations->modules);
    for (size_t i = 0; i < worker->count; i++)
        worker->addresses[i].key = locations->addresses.items[worker->addresses[i].id].offset;
    sort_by_key(worker->addresses, worker->count, sizeof *worker->addresses);
    for (size_t i = 0; i < worker->count; i++) {
        resolve_address(worker, module, common,
                        &locations->addresses.items[worker->addresses[i].id]);
        *VECTOR_PUSH(worker->ends) = (uint32_t)worker->frames.count;
    }
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct locations *locations = worker->job->locations;
    const uint32_t *ids =
        name_map_update(&worker->map, &worker->table.packed, &locations->frames.packed);
    uint32_t base = (uint32_t)locations->resolved.count;
    for (uint32_t i = 0, start = 0; i < worker->count; start = worker->ends.items[i++])
        locations->frames_of_address.items[worker->addresses[i].id] =
            (struct id_range){.first = base + start, .count = worker->ends.items[i] - start};
    for (size_t i = 0; i < worker->frames.count; i++)
        *VECTOR_PUSH(locations->resolved) = ids[worker->frames.items[i]];
    return NULL;
}

void locations_resolve(struct locations *locations, unsigned workers) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct worker),
        .init_worker = init_worker,
        .deinit_worker = deinit_worker,
        .take = take,
        .process = process,
        .commit = commit,
        .any_order = true,
    };
    size_t count = locations->frames_of_address.count = locations->addresses.count;
    struct job job = {.locations = locations, .sorted = xcalloc(count, sizeof *job.sorted)};
    VECTOR_RESERVE(locations->frames_of_address, count);
    for (uint32_t id = 0; id < count; id++) {
        uint32_t module = locations->addresses.items[id].module;
        job.sorted[id] = (struct sorted_address){.key = module, .id = id};
        if (locations->modules.list.items[module]->kind == MODULE_KERNEL_PART)
            locations->modules.kernel.needs_modules = true;
    }
    sort_by_key(job.sorted, count, sizeof *job.sorted);
    error_destroy(pipeline_run(&steps, &job, workers));
    free(job.sorted);
}
