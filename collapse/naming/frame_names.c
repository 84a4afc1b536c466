#include "collapse/naming/frame_names.h"

#include <stdlib.h>

#include "lib/threads/pipeline.h"

/* Demangling this many takes a few hundred microseconds, which is worth handing to a thread. */
enum { FRAMES_A_PIECE = 256 };

struct job {
    struct frame_names *result;
    const struct raw_frames *frames;
    const bool *is_used;
    const struct naming_options *options;
    struct frame_table *table;
    struct slicer slicer;
};

struct worker {
    struct job *job;
    struct slice slice;
    struct namer namer;
    uint32_t counts[FRAMES_A_PIECE];
};

static void init_worker(void *context) {
    struct worker *worker = context;
    worker->namer = (struct namer){.options = worker->job->options};
}

static void deinit_worker(void *context) {
    struct worker *worker = context;
    namer_deinit(&worker->namer);
}

static bool take(void *context) {
    struct worker *worker = context;
    return slicer_next(&worker->job->slicer, &worker->slice);
}

static void process(void *context) {
    struct worker *worker = context;
    namer_forget_keys(&worker->namer);
    for (size_t id = worker->slice.first; id < worker->slice.end; id++) {
        worker->counts[id - worker->slice.first] = 0;
        if (worker->job->is_used && !worker->job->is_used[id])
            continue;
        struct raw_frame frame = raw_frames_get(worker->job->frames, (uint32_t)id);
        worker->counts[id - worker->slice.first] = namer_add_frame(&worker->namer, &frame);
    }
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct frame_names *result = worker->job->result;

    uint32_t first = (uint32_t)result->ids.count;
    for (size_t id = worker->slice.first; id < worker->slice.end; id++) {
        uint32_t count = worker->counts[id - worker->slice.first];
        result->by_frame[id] = (struct id_range){.first = first, .count = count};
        first += count;
    }
    for (size_t i = 0; i < worker->namer.key_ends.count; i++)
        *VECTOR_PUSH(result->ids) =
            frame_table_intern(worker->job->table, namer_key(&worker->namer, i));
    return NULL;
}

void frame_names_init(struct frame_names *result, const struct raw_frames *frames,
                      const bool *is_used, const struct naming_options *options,
                      struct frame_table *table, unsigned workers) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct worker),
        .init_worker = init_worker,
        .deinit_worker = deinit_worker,
        .take = take,
        .process = process,
        .commit = commit,
    };
    uint32_t count = raw_frames_count(frames);
    *result = (struct frame_names){.by_frame = xcalloc(count, sizeof *result->by_frame)};
    frame_table_reserve(table, count);
    struct job job = {
        .result = result,
        .frames = frames,
        .is_used = is_used,
        .options = options,
        .table = table,
        .slicer = {.count = count, .piece = FRAMES_A_PIECE},
    };
    error_destroy(pipeline_run(&steps, &job, workers));
}

void frame_names_deinit(struct frame_names *result) {
    free(result->by_frame);
    free(result->ids.items);
}
