#include "collapse/symbols/source_lookup.h"

#include <pthread.h>
#include <stdlib.h>

#include "collapse/symbols/debug_info.h"
#include "collapse/symbols/dwarf/unit_index.h"
#include "lib/base/sort.h"
#include "lib/threads/pipeline.h"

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
    struct unit_cache units;
    struct function_names names;
    struct arena memory; /* Of the answers. The batch takes it over. */
    source_frames found;
    struct lines lines;
    bool keeps_units;
};

static void init_worker(void *context) {
    struct worker *worker = context;
    worker->names = (struct function_names){.units = &worker->units, .text = &worker->memory};
    debug_info_allow(worker->job->info, &worker->units);
}

static void deinit_worker(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    pthread_mutex_lock(&job->lock);
    debug_info_add_problems(job->info, &worker->units.state);
    *VECTOR_PUSH(job->batch->memory) = worker->memory;
    pthread_mutex_unlock(&job->lock);
    function_names_clear(&worker->names);
    unit_cache_deinit(&worker->units);
    free(worker->found.items);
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

static struct unit_index open_index(struct worker *worker, uint32_t position) {
    struct debug_info *info = worker->job->info;
    const struct unit *unit = unit_cache_open(&worker->units, &info->main, position);
    struct unit_index index = {.line_unit = unit, .lines = &worker->lines, .names = &worker->names};
    lines_clear(&worker->lines);
    if (unit && info->search.options->lines)
        lines_read(&worker->lines, unit);
    if (unit && info->search.options->inlines)
        index.unit = debug_info_full_unit(info, &worker->units, unit, position);
    return index;
}

static void read_unit(void *context) {
    struct worker *worker = context;
    const struct job *job = worker->job;
    const struct query *queries = job->queries.items;
    struct unit_index index = open_index(worker, (uint32_t)queries[worker->queries.first].unit);
    size_t own_units = worker->units.units.count;
    for (size_t i = worker->queries.first; i < worker->queries.end; i++) {
        worker->found.count = 0;
        unit_index_find(&index, job->addresses[queries[i].address], &worker->found);
        size_t size = worker->found.count * sizeof *worker->found.items;
        job->batch->stacks[queries[i].address] = (struct source_stack){
            .frames = memcpy(arena_alloc(&worker->memory, size), worker->found.items, size),
            .count = worker->found.count};
    }
    unit_index_deinit(&index);
    /* After LTO or dwz, many units refer to the same few others, which are then worth keeping. */
    worker->keeps_units |= worker->units.units.count > own_units;
    if (!worker->keeps_units) {
        function_names_clear(&worker->names);
        unit_cache_close_units(&worker->units);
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
    debug_info_finish(info, workers);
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

struct pieces_job {
    struct source_batch *batch;
    struct debug_info *info;
    const uint64_t *addresses;
    size_t count;
    uint64_t *starts; /* By address: where the code of the unit that answered for it starts. */
    size_t offset;
    struct arena texts;
};

struct piece_worker {
    struct pieces_job *job;
    struct span units;
    size_t end;
    struct debug_info piece;
    struct source_batch batch;
};

static bool take_piece(void *context) {
    struct piece_worker *worker = context;
    bool has_more = debug_info_next_piece(worker->job->info, &worker->job->offset, &worker->units);
    worker->end = worker->job->offset;
    return has_more;
}

static void read_piece(void *context) {
    struct piece_worker *worker = context;
    const struct pieces_job *job = worker->job;
    debug_info_init_piece(&worker->piece, job->info, worker->units);
    source_batch_init(&worker->batch, &worker->piece, job->addresses, job->count, 1);
}

/* A short name is stored in its unit, whose memory is about to go. */
static const char *rescue(const struct piece_worker *worker, const char *text) {
    bool is_inside = (uintptr_t)text - (uintptr_t)worker->units.data < worker->units.size;
    return is_inside ? arena_copy(&worker->job->texts, text, strlen(text)) : text;
}

/* Of several units that hold an address, the last of those that start nearest has the answer. */
static void take_answer(const struct piece_worker *worker, size_t at) {
    struct pieces_job *job = worker->job;
    const struct range *range = ranges_find_nearest(&worker->piece.unit_code, job->addresses[at]);
    if (range->start < job->starts[at])
        return;
    job->starts[at] = range->start;
    struct source_stack stack = job->batch->stacks[at] = worker->batch.stacks[at];
    struct source_frame *frames = (struct source_frame *)stack.frames;
    for (size_t i = 0; i < stack.count; i++) {
        frames[i].name = rescue(worker, frames[i].name);
        frames[i].file = rescue(worker, frames[i].file);
    }
}

static struct error *commit_piece(void *context) {
    struct piece_worker *worker = context;
    struct pieces_job *job = worker->job;
    for (size_t i = 0; i < job->count; i++)
        if (worker->batch.stacks[i].count)
            take_answer(worker, i);
    while (worker->batch.memory.count)
        *VECTOR_PUSH(job->batch->memory) = worker->batch.memory.items[--worker->batch.memory.count];
    job->info->found_damage |= worker->piece.found_damage;
    job->info->lacked_alternate |= worker->piece.lacked_alternate;
    source_batch_deinit(&worker->batch);
    debug_info_deinit_piece(&worker->piece);
    section_release(&job->info->main.stored[DEBUG_INFO], worker->end);
    return NULL;
}

void source_batch_init_once(struct source_batch *batch, struct debug_info *info,
                            const uint64_t *addresses, size_t count, unsigned workers) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct piece_worker),
        .take = take_piece,
        .process = read_piece,
        .commit = commit_piece,
    };
    if (!info->can_go_in_pieces) {
        source_batch_init(batch, info, addresses, count, workers);
        return;
    }
    *batch = (struct source_batch){.stacks = xcalloc(count, sizeof *batch->stacks)};
    struct pieces_job job = {.batch = batch,
                             .info = info,
                             .addresses = addresses,
                             .count = count,
                             .starts = xcalloc(count, sizeof *job.starts)};
    /* The thread that unpacks is the one that all wait for, so it gets a CPU to itself. */
    error_destroy(pipeline_run(&steps, &job, MAX(pipeline_threads(workers) - 1, 1)));
    *VECTOR_PUSH(batch->memory) = job.texts;
    free(job.starts);
    /* Damage shows only at the end of the stream, and may have spoilt any part. */
    if (!section_unpack(&info->main.stored[DEBUG_INFO]).size) {
        memset(batch->stacks, 0, count * sizeof *batch->stacks);
        info->found_damage = true;
    }
}

void source_batch_deinit(struct source_batch *batch) {
    for (size_t i = 0; i < batch->memory.count; i++)
        arena_deinit(&batch->memory.items[i]);
    free(batch->memory.items);
    free(batch->stacks);
}
