#include "collapse/naming/frame_names.h"

#include <stdlib.h>

#include "lib/base/pipeline.h"

/* Demangling this many takes a few hundred microseconds, which is worth handing to a thread. */
enum { FRAMES_A_PIECE = 256 };

struct job {
    struct frame_names *result;
    const struct frame_table *frames;
    const struct naming_options *options;
    struct names *names;
    struct slicer slicer;
};

struct worker {
    struct job *job;
    struct slice slice;
    struct names names;
    struct namer namer;
    struct name_map map;
    id_list ids;
    uint32_t counts[FRAMES_A_PIECE];
};

static void init_worker(void *context) {
    struct worker *worker = context;
    worker->namer = (struct namer){.options = worker->job->options, .names = &worker->names};
}

static void deinit_worker(void *context) {
    struct worker *worker = context;
    namer_deinit(&worker->namer);
    names_deinit(&worker->names);
    name_map_deinit(&worker->map);
    free(worker->ids.items);
}

static bool take(void *context) {
    struct worker *worker = context;
    return slicer_next(&worker->job->slicer, &worker->slice);
}

static void process(void *context) {
    struct worker *worker = context;
    worker->ids.count = 0;
    for (size_t id = worker->slice.first; id < worker->slice.end; id++) {
        size_t before = worker->ids.count;
        struct frame frame = frame_table_get(worker->job->frames, (uint32_t)id);
        namer_add_frame(&worker->namer, &frame, &worker->ids);
        worker->counts[id - worker->slice.first] = (uint32_t)(worker->ids.count - before);
    }
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct frame_names *result = worker->job->result;
    const uint32_t *shared = name_map_update(&worker->map, &worker->names, worker->job->names);
    uint32_t first = (uint32_t)result->ids.count;
    for (size_t id = worker->slice.first; id < worker->slice.end; id++) {
        uint32_t count = worker->counts[id - worker->slice.first];
        result->by_frame[id] = (struct id_range){.first = first, .count = count};
        first += count;
    }
    for (size_t i = 0; i < worker->ids.count; i++)
        *VECTOR_PUSH(result->ids) = shared[worker->ids.items[i]];
    return NULL;
}

void frame_names_init(struct frame_names *result, const struct frame_table *frames,
                      const struct naming_options *options, struct names *names, unsigned workers) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct worker),
        .init_worker = init_worker,
        .deinit_worker = deinit_worker,
        .take = take,
        .process = process,
        .commit = commit,
    };
    uint32_t count = frame_table_count(frames);
    *result = (struct frame_names){.by_frame = xcalloc(count, sizeof *result->by_frame)};
    struct job job = {
        .result = result,
        .frames = frames,
        .options = options,
        .names = names,
        .slicer = {.count = count, .piece = FRAMES_A_PIECE},
    };
    error_destroy(pipeline_run(&steps, &job, workers));
}

void frame_names_deinit(struct frame_names *result) {
    free(result->by_frame);
    free(result->ids.items);
}
