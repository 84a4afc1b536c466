#include "collapse/symbols/source_lookup.h"

#include <pthread.h>
#include <stdlib.h>

#include "collapse/symbols/debug_info.h"
#include "collapse/symbols/dwarf/unit_index.h"
#include "lib/base/pipeline.h"
#include "lib/base/sort.h"

/* What one thread needs to read units. It must not move. */
struct unit_reader {
    struct debug_info *info;
    struct unit_cache units;
    struct function_names names;
    struct arena memory;
    source_frames found;
};

static void unit_reader_init(struct unit_reader *reader, struct debug_info *info) {
    *reader = (struct unit_reader){.info = info,
                                   .names = {.units = &reader->units, .text = &reader->memory}};
    debug_info_allow(info, &reader->units);
}

static void unit_reader_deinit(struct unit_reader *reader) {
    function_names_clear(&reader->names);
    unit_cache_deinit(&reader->units);
    arena_deinit(&reader->memory);
    free(reader->found.items);
}

static struct unit_index open_index(struct unit_reader *reader, uint32_t position,
                                    struct lines *lines) {
    const struct symbol_options *options = reader->info->search.options;
    const struct unit *unit = unit_cache_open(&reader->units, &reader->info->main, position);
    struct unit_index index = {.lines = lines, .names = &reader->names};
    lines_clear(lines);
    if (unit && options->lines)
        lines_read(lines, unit);
    if (unit && options->inlines)
        index.unit = debug_info_full_unit(reader->info, &reader->units, unit, position);
    return index;
}

static struct source_stack find(struct unit_reader *reader, struct unit_index *index,
                                uint64_t address) {
    reader->found.count = 0;
    unit_index_find(index, address, &reader->found);
    return (struct source_stack){.frames = reader->found.items, .count = reader->found.count};
}

struct query {
    uint64_t unit;  /* Its position. */
    size_t address; /* Its position in the batch. */
};

struct job {
    struct source_batch *batch;
    struct debug_info *info;
    const uint64_t *addresses;
    VECTOR(struct query) queries; /* Sorted by unit. */
    size_t next;
    pthread_mutex_t lock; /* Guards the batch's list of memory, and the problems of the info. */
};

struct worker {
    struct job *job;
    struct slice queries; /* Those of one unit. */
    struct unit_reader reader;
    struct lines lines;
    bool keeps_units;
};

static void init_worker(void *context) {
    struct worker *worker = context;
    unit_reader_init(&worker->reader, worker->job->info);
}

static void deinit_worker(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    pthread_mutex_lock(&job->lock);
    debug_info_add_problems(job->info, &worker->reader.units.state);
    *VECTOR_PUSH(job->batch->memory) = worker->reader.memory;
    pthread_mutex_unlock(&job->lock);
    worker->reader.memory = (struct arena){0};
    unit_reader_deinit(&worker->reader);
    lines_deinit(&worker->lines);
}

static bool take_unit(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    const struct query *queries = job->queries.items;
    size_t first = job->next;
    while (job->next < job->queries.count && queries[job->next].unit == queries[first].unit)
        job->next++;
    worker->queries = (struct slice){.first = first, .end = job->next};
    return job->next < job->queries.count;
}

static void read_unit(void *context) {
    struct worker *worker = context;
    const struct job *job = worker->job;
    struct unit_reader *reader = &worker->reader;
    const struct query *queries = job->queries.items;
    struct unit_index index =
        open_index(reader, (uint32_t)queries[worker->queries.first].unit, &worker->lines);
    size_t own_units = reader->units.units.count;
    for (size_t i = worker->queries.first; i < worker->queries.end; i++) {
        struct source_stack stack = find(reader, &index, job->addresses[queries[i].address]);
        size_t size = stack.count * sizeof *stack.frames;
        stack.frames = memcpy(arena_alloc(&reader->memory, size), stack.frames, size);
        job->batch->stacks[queries[i].address] = stack;
    }
    unit_index_deinit(&index);
    /* After LTO or dwz, many units refer to the same few others, which are then worth keeping. */
    worker->keeps_units |= reader->units.units.count > own_units;
    if (!worker->keeps_units) {
        function_names_clear(&reader->names);
        unit_cache_close_units(&reader->units);
    }
}

static struct error *commit_nothing(void *context) {
    (void)context;
    return NULL;
}

void source_batch_init(struct source_batch *batch, struct debug_info *info,
                       const uint64_t *addresses, size_t count, unsigned workers) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct worker),
        .init_worker = init_worker,
        .deinit_worker = deinit_worker,
        .take = take_unit,
        .process = read_unit,
        .commit = commit_nothing,
        .any_order = true,
    };
    *batch = (struct source_batch){.stacks = xcalloc(count, sizeof *batch->stacks)};
    struct job job = {
        .batch = batch, .info = info, .addresses = addresses, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < count; i++) {
        const struct range *range = ranges_find_nearest(&info->unit_code, addresses[i]);
        if (range)
            *VECTOR_PUSH(job.queries) = (struct query){.unit = range->value, .address = i};
    }
    sort_by_key(job.queries.items, job.queries.count, sizeof *job.queries.items);
    if (job.queries.count)
        error_destroy(pipeline_run(&steps, &job, workers));
    free(job.queries.items);
}

void source_batch_deinit(struct source_batch *batch) {
    for (size_t i = 0; i < batch->memory.count; i++)
        arena_deinit(&batch->memory.items[i]);
    free(batch->memory.items);
    free(batch->stacks);
}
