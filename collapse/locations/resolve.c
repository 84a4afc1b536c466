#include "collapse/locations/resolve.h"

#include <stdlib.h>

#include "collapse/locations/given.h"
#include "collapse/locations/one_of.h"
#include "collapse/locations/space.h"
#include "collapse/symbols/code_units.h"
#include "lib/base/sort.h"
#include "lib/threads/pipeline.h"

enum { FILES_IN_PIECE = 16, ADDRESSES_AHEAD = 8 };

struct sorted_address {
    uint64_t key; /* The module at first, and the offset once a worker has taken the module. */
    uint32_t id;
};

/* The addresses of one module. */
struct group {
    uint64_t rank; /* The group with the most DWARF to read has the lowest, and starts first. */
    struct module *module;
    struct sorted_address *addresses;
    size_t count;
};

struct job {
    struct locations *locations;
    VECTOR(struct group) groups;
    size_t next;
    unsigned workers;
    bool expects_more;
};

struct worker {
    struct job *job;
    struct raw_frames table;
    struct frame_finder finder;
    struct name_map map;
    struct group group;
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
    raw_frames_deinit(&worker->table);
    name_map_deinit(&worker->map);
    free(worker->frames.items);
    free(worker->ends.items);
}

static bool take(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    worker->group = job->groups.items[job->next++];
    return job->next < job->groups.count;
}

static void set_jit_source(struct raw_frame *frame, const struct jit_dump *dump,
                           const struct address *address) {
    bool step_back = (address->flags & ADDRESS_RETURNS) && (uint32_t)address->offset;
    const char *file = jit_dump_source(dump, address->offset - step_back, &frame->line);
    frame->file = span_of(file ? file : "");
    frame->has_line = frame->file.size > 0;
}

/* NULL if the map has no name for the address, or leaves a choice. */
static const char *jit_map_name(const struct jit_map *map, struct address *address) {
    struct jit_match match =
        address->flags & ADDRESS_JIT_LINE
            ? (struct jit_match){.line = (uint32_t)address->offset, .rival = NO_ID}
            : jit_map_match(map, address->offset, 0);
    if (match.rival != NO_ID)
        address->flags |= ADDRESS_REUSED;
    return match.line == NO_ID || (address->flags & ADDRESS_REUSED)
               ? NULL
               : map->lines.items[match.line].name;
}

static struct code_place place_of(uint64_t unit, const struct module *module,
                                  const struct address *address, const struct resolution *found) {
    if (address->flags & (ADDRESS_UNMAPPED | ADDRESS_FUNCTION_ONLY))
        return (struct code_place){0};
    return code_units_place(unit, module, found, address->offset, address->flags & ADDRESS_RETURNS);
}

/* FRAME holds what all addresses of the module have in common. */
static void resolve_address(struct worker *worker, struct module *module, struct raw_frame frame,
                            struct address *address, struct source_stack source) {
    if (address->flags & ADDRESS_GIVEN) {
        given_add_frames(worker->job->locations, address, &worker->finder, source, &worker->frames);
        return;
    }
    bool is_named = !worker->job->locations->only_modules;
    struct resolution resolution =
        is_named ? module_resolve(module, address->offset) : (struct resolution){0};
    if (is_named && module->kind == MODULE_JIT_DUMP)
        set_jit_source(&frame, &module->jit_dump, address);
    if (is_named && module->kind == MODULE_JIT)
        resolution.symbol.name = jit_map_name(&module->jit_map, address);
    frame.function = span_of(resolution.symbol.name ? resolution.symbol.name : "");
    frame.address = address->shown;
    const struct names *placed = worker->job->locations->placed_symbols;
    if (frame.place.unit && (!placed || names_find(placed, frame.function) != NO_ID))
        frame.place = place_of(frame.place.unit, module, address, &resolution);
    if (address->flags & ADDRESS_UNMAPPED)
        frame.module = SPAN("[unknown]");
    if (address->flags & ADDRESS_KERNEL)
        frame.space = SPACE_KERNEL;
    frame_finder_add(&worker->finder, &frame, &resolution, source, &worker->frames);
}

static bool keeps_dwarf(const struct job *job) {
    return job->locations->code_units || job->expects_more;
}

static void find_sources(const struct job *job, const struct group *group,
                         struct source_batch *batch) {
    struct binary *binary = group->module->binary;
    uint64_t *wanted = xcalloc(group->count, sizeof *wanted); /* No unit holds the address 0. */
    uint64_t bias = 0;
    binary_load_dwarf(binary, job->workers);
    for (size_t i = 0; i < group->count; i++) {
        const struct address *address = &job->locations->addresses.items[group->addresses[i].id];
        if (address->flags & ADDRESS_GIVEN) {
            wanted[i] = given_source_address(job->locations, address, binary, &bias);
            continue;
        }
        struct resolution resolution = module_resolve(group->module, address->offset);
        if (resolution.binary && !(address->flags & ADDRESS_FUNCTION_ONLY))
            wanted[i] = frame_finder_source_address(&resolution, address->flags & ADDRESS_RETURNS);
    }
    if (keeps_dwarf(job))
        binary_find_sources(binary, wanted, group->count, job->workers, batch);
    else
        binary_find_last_sources(binary, wanted, group->count, job->workers, batch);
    free(wanted);
}

static void process(void *context) {
    struct worker *worker = context;
    struct locations *locations = worker->job->locations;
    const struct group *group = &worker->group;
    struct module *module = group->module;
    worker->frames.count = worker->ends.count = 0;
    struct raw_frame common = {.module = span_of(module->identity.path)};
    common.space = space_of_module(common.module) == SPACE_JIT ? SPACE_JIT : SPACE_USER;
    if (!locations->only_modules)
        module_open(module, &locations->modules);
    if (locations->code_units)
        common.place.unit = code_units_add(locations->code_units, module);
    for (size_t i = 0; i < group->count; i++)
        group->addresses[i].key = locations->addresses.items[group->addresses[i].id].offset;
    sort_by_key(group->addresses, group->count, sizeof *group->addresses);
    struct source_batch batch = {0};
    if (!locations->only_modules && !locations->placed_symbols && module->binary &&
        binary_dwarf_size(module->binary))
        find_sources(worker->job, group, &batch);
    for (size_t i = 0; i < group->count; i++) {
        prefetch(&locations->addresses
                      .items[group->addresses[MIN(i + ADDRESSES_AHEAD, group->count - 1)].id]);
        resolve_address(worker, module, common, &locations->addresses.items[group->addresses[i].id],
                        batch.stacks ? batch.stacks[i] : (struct source_stack){0});
        *VECTOR_PUSH(worker->ends) = (uint32_t)worker->frames.count;
    }
    if (batch.stacks && !keeps_dwarf(worker->job))
        binary_unload_dwarf(module->binary);
    source_batch_deinit(&batch);
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct locations *locations = worker->job->locations;
    const uint32_t *ids =
        name_map_update(&worker->map, &worker->table.packed, &locations->frames.packed);
    uint32_t base = (uint32_t)locations->resolved.count;
    for (uint32_t i = 0, start = 0; i < worker->group.count; start = worker->ends.items[i++])
        locations->frames_of_address.items[worker->group.addresses[i].id] =
            (struct id_range){.first = base + start, .count = worker->ends.items[i] - start};
    for (size_t i = 0; i < worker->frames.count; i++)
        *VECTOR_PUSH(locations->resolved) = ids[worker->frames.items[i]];
    return NULL;
}

/* Opening a file takes little time, and shows how long reading it will take. */
static void rank_groups(void *context, size_t first, size_t end) {
    const struct job *job = context;
    for (struct group *group = job->groups.items + first; group < job->groups.items + end;
         group++) {
        if (group->module->kind != MODULE_FILE)
            continue;
        module_open(group->module, &job->locations->modules);
        if (group->module->binary)
            group->rank -= binary_dwarf_size(group->module->binary);
    }
}

static void make_groups(struct job *job, struct sorted_address *sorted, size_t count) {
    const struct modules *modules = &job->locations->modules;
    for (size_t i = 0; i < count; i++) {
        if (!i || sorted[i].key != sorted[i - 1].key)
            *VECTOR_PUSH(job->groups) = (struct group){.rank = UINT64_MAX,
                                                       .module = modules->list.items[sorted[i].key],
                                                       .addresses = &sorted[i]};
        VECTOR_LAST(job->groups).count++;
    }
    if (!count || job->locations->only_modules ||
        !(modules->options->inlines || modules->options->lines))
        return;
    pipeline_for(job->groups.count, FILES_IN_PIECE, rank_groups, job, job->workers);
    sort_by_key(job->groups.items, job->groups.count, sizeof *job->groups.items);
}

static void resolve_from(struct job job, uint32_t first) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct worker),
        .init_worker = init_worker,
        .deinit_worker = deinit_worker,
        .take = take,
        .process = process,
        .commit = commit,
        .any_order = true,
    };
    struct locations *locations = job.locations;
    size_t end = locations->frames_of_address.count = locations->addresses.count, count = 0;
    struct sorted_address *sorted = xcalloc(end - first, sizeof *sorted);
    VECTOR_RESERVE(locations->frames_of_address, end);
    for (uint32_t id = first; id < end; id++) {
        const struct address *address = &locations->addresses.items[id];
        enum module_kind kind = locations->modules.list.items[address->module]->kind;
        if (job.expects_more && kind == MODULE_JIT && !(address->flags & ADDRESS_JIT_LINE))
            locations->frames_of_address.items[id] = (struct id_range){0};
        else
            sorted[count++] = (struct sorted_address){.key = address->module, .id = id};
        if (kind == MODULE_KERNEL_PART || job.expects_more)
            locations->modules.kernel.needs_modules = true;
    }
    sort_by_key(sorted, count, sizeof *sorted);
    make_groups(&job, sorted, count);
    if (count)
        error_destroy(pipeline_run(&steps, &job, job.workers));
    one_of_resolve(locations, first);
    free(job.groups.items);
    free(sorted);
}

void locations_resolve(struct locations *locations, unsigned workers) {
    resolve_from((struct job){.locations = locations, .workers = workers}, 0);
}

void locations_resolve_new(struct locations *locations) {
    resolve_from((struct job){.locations = locations, .workers = 1, .expects_more = true},
                 (uint32_t)locations->frames_of_address.count);
}
