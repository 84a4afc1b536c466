#include "collapse/readers/jfr/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/readers/jfr/batch.h"
#include "collapse/readers/jfr/native_heap.h"
#include "lib/base/sort.h"
#include "lib/threads/pipeline.h"

/* Each worker holds a chunk, and with more of them the commits would only queue. */
enum { MOST_WORKERS = 4 };

/* The size of the table in which async-profiler follows sampled objects. */
enum { MOST_LIVE_OBJECTS = 1024 };

struct job {
    struct collector *collector;
    struct input *input;
    struct file_part file;
    struct jfr_survey survey;
    struct jfr_native_heap native;
    struct slicer slicer;
    bool keep_inlined;
    bool needs_times;
    bool needs_order;

    /* Where order matters, samples wait here until all chunks are read. */
    VECTOR(struct sample) groups;
    jfr_moments moments;
    struct arena held;

    uint64_t kept_samples;
    uint64_t truncated_samples;
    uint64_t stackless_samples;
    weight_t early_bytes;
    bool lacks_live_objects;
};

struct worker {
    struct job *job;
    struct slice slice;
    struct jfr_batch batch;
    const char *problem;
    struct name_map frame_map;
};

bool jfr_recognise(struct span start, bool whole) {
    (void)whole;
    return span_starts(start, JFR_MAGIC);
}

static void init_worker(void *context) {
    struct worker *worker = context;
    struct collector *collector = worker->job->collector;
    worker->batch.needs_times = worker->job->needs_times;
    worker->batch.needs_blocks = worker->job->native.heap != NULL;
    worker->batch.needs_only_blocks = !worker->job->native.is_malloc_wanted;
    worker->batch.needs_labels = collector_needs(collector)->labels;
    worker->batch.needs_tasks = collector_needs(collector)->tasks;
    worker->batch.first_allocations = &worker->job->survey.first_allocations;
    jfr_stacks_init(&worker->batch.stacks, collector_locations(collector)->frames.detail,
                    worker->job->keep_inlined);
}

static void deinit_worker(void *context) {
    struct worker *worker = context;
    jfr_batch_deinit(&worker->batch);
    name_map_deinit(&worker->frame_map);
}

static bool take(void *context) {
    struct worker *worker = context;
    return slicer_next(&worker->job->slicer, &worker->slice);
}

static void process(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    worker->problem =
        jfr_batch_decode(&worker->batch, &job->file, &job->survey.parts.items[worker->slice.first]);
}

/* Turns the ids of the worker's own frames into locations. */
static void share_frames(struct worker *worker) {
    struct jfr_stacks *stacks = &worker->batch.stacks;
    const uint32_t *shared =
        name_map_update(&worker->frame_map, &stacks->frames.packed,
                        &collector_locations(worker->job->collector)->frames.packed);
    for (size_t i = 0; i < stacks->ids.count; i++)
        stacks->ids.items[i] = location_of_frame(shared[stacks->ids.items[i]]);
}

static struct sample sample_of(const struct worker *worker, const struct jfr_part *part,
                               const struct jfr_group *group) {
    struct id_range frames = group->stack.frames;
    const uint32_t *stack = frames.count ? worker->batch.stacks.ids.items + frames.first : NULL;
    return (struct sample){.event = part->events[group->kind],
                           .weight = group->weight,
                           .count = group->count,
                           .stack = stack,
                           .depth = frames.count,
                           .task = group->task,
                           .has_task = true,
                           .labels = &group->label,
                           .label_count = group->label.value.size > 0};
}

/* Makes a sample outlast its worker's batch. */
static void hold(struct job *job, struct sample *sample) {
    if (sample->depth)
        sample->stack =
            (void *)arena_copy(&job->held, sample->stack, sample->depth * sizeof *sample->stack);
    sample->task.comm.data = arena_copy(&job->held, sample->task.comm.data, sample->task.comm.size);
    if (!sample->label_count)
        return;
    struct label *label = arena_alloc(&job->held, sizeof *label);
    *label = *sample->labels;
    label->value.data = arena_copy(&job->held, label->value.data, label->value.size);
    sample->labels = label;
}

static struct error *add_moments(struct job *job) {
    for (size_t i = 0; i < job->moments.count; i++) {
        const struct jfr_moment *moment = &job->moments.items[i];
        struct sample sample = job->groups.items[moment->group];
        sample.time = moment->time;
        sample.has_time = true;
        sample.weight = weight_of(moment->weight);
        sample.count = moment->count;
        if (moment->is_wait && collector_wants_event(job->collector, sample.event))
            TRY(collector_add_interval(job->collector, &sample, moment->time + moment->weight));
        else
            TRY(collector_add(job->collector, &sample));
    }
    job->groups.count = job->moments.count = 0;
    return NULL;
}

static struct error *commit_group(struct worker *worker, const struct jfr_part *part,
                                  const struct jfr_group *group) {
    struct job *job = worker->job;
    if (group->stack.is_too_deep)
        return profile_depth_error();
    if (part->kept_kinds >> group->kind & 1) {
        job->kept_samples += group->count;
        job->truncated_samples += group->stack.is_truncated ? group->count : 0;
        job->stackless_samples += group->stack.is_known ? 0 : group->count;
    }
    struct sample sample = sample_of(worker, part, group);
    if (!worker->batch.needs_times)
        return sample.count ? collector_add(job->collector, &sample) : NULL;
    if (job->needs_order)
        hold(job, &sample);
    *VECTOR_PUSH(job->groups) = sample;
    return NULL;
}

static struct error *commit_blocks(struct worker *worker, const struct jfr_part *part) {
    struct jfr_native_heap *native = &worker->job->native;
    const struct jfr_batch *batch = &worker->batch;
    uint32_t *sites = xcalloc(batch->groups.count + 1, sizeof *sites);
    for (size_t i = 0; i < batch->groups.count; i++) {
        struct sample sample = sample_of(worker, part, &batch->groups.items[i]);
        if (batch->groups.items[i].kind == KIND_MALLOC)
            sites[i] = heap_sites_intern(&native->sites, &sample);
    }
    struct error *error = NULL;
    for (size_t i = 0; i < batch->blocks.count && !error; i++) {
        struct block_event event = batch->blocks.items[i];
        event.site = event.site == NO_ID ? NO_ID : sites[event.site];
        error = block_log_add(&native->log, event);
    }
    free(sites);
    return error;
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    const struct jfr_batch *batch = &worker->batch;
    const struct jfr_part *part = &job->survey.parts.items[worker->slice.first];
    messages_progress(job->input->messages, job->input->name, part->header.offset, job->file.size);
    if (worker->problem) {
        damage_add(&job->survey.damage, part->header.offset, worker->problem);
        job->survey.usable_chunks--;
        return NULL;
    }
    share_frames(worker);
    job->early_bytes += batch->early_bytes;
    job->lacks_live_objects |=
        part->kept_kinds >> KIND_LIVE & 1 && part->counts[KIND_LIVE] == MOST_LIVE_OBJECTS;
    for (size_t i = 0; i < batch->moments.count; i++) {
        *VECTOR_PUSH(job->moments) = batch->moments.items[i];
        VECTOR_LAST(job->moments).group += (uint32_t)job->groups.count;
    }
    for (size_t i = 0; i < batch->groups.count; i++)
        TRY(commit_group(worker, part, &batch->groups.items[i]));
    if (batch->blocks.count)
        TRY(commit_blocks(worker, part));
    return job->needs_order ? NULL : add_moments(job);
}

static struct error *explain_failure(const struct jfr_survey *survey) {
    if (survey->damage.count)
        return error_create("offset %" PRIu64 ": %s, and no chunk can be read; copy the recording "
                            "again, or record anew",
                            survey->damage.first, survey->damage.cause);
    return error_create("the recording is cut off or unfinished, before any names were written; "
                        "copy it whole, after `jcmd PID JFR.dump` or `asprof stop`");
}

static void report(const struct job *job) {
    struct messages *messages = job->input->messages;
    const struct jfr_survey *survey = &job->survey;
    const char *name = job->input->name;
    damage_report_records(&survey->damage, messages, name);
    if (survey->unfinished_chunks && !survey->unfinished_bytes)
        messages_warn(messages, "%s: the recording is unfinished, and ends at its last flush",
                      name);
    else if (survey->unfinished_chunks)
        messages_warn(messages,
                      "%s: the recording is cut off or unfinished; left out %" PRIu64
                      " bytes whose names were not yet written",
                      name, survey->unfinished_bytes);
    if (job->truncated_samples)
        messages_doubt(messages, name, (struct doubt){DOUBT_OTHER},
                       "%" PRIu64 " of %" PRIu64 " stacks are truncated and lack their outermost "
                       "frames; record with -XX:FlightRecorderOptions=stackdepth=2048",
                       job->truncated_samples, job->kept_samples);
    if (job->stackless_samples)
        messages_doubt(messages, name, (struct doubt){DOUBT_OTHER},
                       "%" PRIu64 " of %" PRIu64 " samples were recorded with no stack",
                       job->stackless_samples, job->kept_samples);
    jfr_survey_report_limits(survey, job->input);
    if (job->early_bytes)
        messages_note(messages,
                      "%s: left out %.0Lf bytes that the JDK added to threads' first samples "
                      "from before the recording began",
                      name, (long double)job->early_bytes / WEIGHT_ONE);
    if (job->lacks_live_objects)
        messages_warn(messages,
                      "%s: async-profiler follows only %d live objects, so later ones are "
                      "missing; record with a larger --alloc",
                      name, MOST_LIVE_OBJECTS);
    if (job->native.has_frees && !job->native.heap &&
        !events_are_chosen(collector_events(job->collector)))
        messages_note(
            messages,
            "%s: native frees were recorded, so --at peak or --at end shows what was held", name);
    if (survey->lost_samples)
        messages_doubt(messages, name, (struct doubt){DOUBT_OTHER},
                       "the JVM lost %" PRIu64 " sample%s of cpu-time; a longer "
                       "jdk.CPUTimeSample#throttle loses fewer",
                       survey->lost_samples, plural(survey->lost_samples));
    if (job->kept_samples && collector_locations(job->collector)->frames.detail.lines)
        messages_note(messages,
                      "%s: JFR records lines but no files, so each file is named after "
                      "its outermost class",
                      name);
}

static struct error *read_chunks(struct job *job) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct worker),
        .init_worker = init_worker,
        .deinit_worker = deinit_worker,
        .take = take,
        .process = process,
        .commit = commit,
    };
    TRY(input_as_file(job->input, &job->file));
    unsigned workers =
        MIN(pipeline_threads(collector_needs(job->collector)->workers), MOST_WORKERS);
    TRY(jfr_survey_file(&job->survey, &job->file, workers));
    if (job->survey.parts.count) {
        TRY(jfr_native_heap_declare(&job->native, &job->survey, job->collector));
        job->slicer = (struct slicer){.count = job->survey.parts.count, .piece = 1};
        TRY(pipeline_run(&steps, job, (unsigned)MIN(workers, job->slicer.count)));
    }
    if (job->file.size && !job->survey.usable_chunks)
        return explain_failure(&job->survey);
    sort_by_key(job->moments.items, job->moments.count, sizeof *job->moments.items);
    TRY(add_moments(job));
    report(job);
    return job->native.heap ? block_log_finish(&job->native.log, job->native.heap, job->input)
                            : NULL;
}

struct error *jfr_read(struct input *input, struct collector *collector) {
    struct job job = {
        .collector = collector,
        .input = input,
        .keep_inlined = locations_keep_inlined(collector_locations(collector)),
        .needs_times = collector_needs(collector)->order || collector_needs(collector)->ranges,
        .needs_order = collector_needs(collector)->order,
    };
    struct error *error = read_chunks(&job);
    jfr_native_heap_deinit(&job.native);
    jfr_survey_deinit(&job.survey);
    free(job.groups.items);
    free(job.moments.items);
    arena_deinit(&job.held);
    return error;
}
