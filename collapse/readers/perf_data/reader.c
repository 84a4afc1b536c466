/*
 * Workers take turns to read a batch of records and bring the machine up to date. They decode their
 * batches side by side, and then hand the samples to the collector in the recording's order.
 */
#include "collapse/readers/perf_data/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/locations/early_symbols.h"
#include "collapse/readers/perf_data/deferred.h"
#include "collapse/readers/perf_data/jit_clock.h"
#include "collapse/readers/perf_data/stack_quality.h"
#include "collapse/readers/perf_data/stitch.h"
#include "lib/threads/pipeline.h"

/* The reading of one recording. */
struct job {
    struct collector *collector;
    const struct perf_data_options *options;
    struct input *input;
    struct container container;
    struct recording recording;
    struct shared_locations shared;
    struct unwind_rules rules;
    struct skipped_callers callers;
    struct early_symbols early;
    bool reads_symbols_early;
    struct batch_source source;
    VECTOR(struct sample_batch *) batches; /* One for each piece. */

    /* These belong to the thread that commits. */
    const struct decoded_batch *committing;
    id_list lanes[STACK_LANES]; /* The last stack of each. */
    struct jit_clock jit_clock;
    struct deferred deferred;
    struct stitcher stitcher;
    struct stack_quality quality;
    struct trace trace;
    struct damage damage;
    uint64_t first_time; /* Of the samples, or 0 if they have no times. */
    uint64_t last_time;
    uint64_t samples;
    uint64_t stacked;
    uint64_t not_unwound;
};

struct worker {
    struct job *job;
    struct decoder decoder;
    page_tasks page_tasks;
};

struct piece {
    struct worker *worker;
    struct sample_batch *batch; /* NULL until it is first taken. */
    struct decoded_batch decoded;
    struct clock_reading start; /* As known when it was taken. A pipe tells it on the way. */
};

static void deinit_worker(void *context) {
    struct worker *worker = context;
    decoder_deinit(&worker->decoder);
    free(worker->page_tasks.items);
}

static void deinit_piece(void *context) {
    struct piece *piece = context;
    decoded_batch_deinit(&piece->decoded);
}

static bool take(void *context) {
    struct piece *piece = context;
    struct job *job = piece->worker->job;
    if (!piece->batch)
        piece->batch = *VECTOR_PUSH(job->batches) = xcalloc(1, sizeof *piece->batch);
    for (size_t i = 0; i < job->batches.count; i++)
        sample_batch_release(job->batches.items[i], &job->source);
    bool has_batch = sample_batch_take(piece->batch, &job->source);
    block_pool_take_tasks(&job->source.queue.pool, &piece->worker->page_tasks);
    piece->start = job->recording.start;
    return has_batch;
}

static void process(void *context) {
    struct piece *piece = context;
    struct decoder *decoder = &piece->worker->decoder;
    struct job *job = piece->worker->job;
    bool restores = !job->options->as_recorded && collector_needs(job->collector)->stacks;
    if (!decoder->builder.cache.slots)
        decoder_init(decoder, &job->rules, restores ? &job->callers : NULL, job->options->stitch);
    decoder_decode(decoder, piece->batch, &piece->decoded);
}

/* A new worker does this before its first piece, as the first pieces mostly wait for each other. */
static void read_symbols_early(void *context) {
    struct job *job = ((struct worker *)context)->job;
    struct early_read *kernel = atomic_exchange(&job->source.kernel_to_read, NULL);
    if (kernel)
        kernel_read_early(kernel);
    if (job->reads_symbols_early)
        early_symbols_read(&job->early);
}

/* No other worker waits for this one now. */
static void between_pieces(void *context) {
    const struct worker *worker = context;
    page_tasks_run(&worker->page_tasks);
    read_symbols_early(context);
}

/* Returns whether the sample's stack was cut, and is whole now. */
static bool stitch(struct job *job, struct decoded_sample *decoded) {
    const struct stack_facts *facts = &decoded->facts;
    return job->options->stitch && facts->user_depth &&
           stitcher_add(&job->stitcher, &decoded->sample, facts->user_depth,
                        job->committing->stack_pointers.items + facts->first_pointer,
                        facts->source == STACK_CUT);
}

static struct error *add_sample(void *context, struct decoded_sample *decoded) {
    struct job *job = context;
    struct attr *attr = decoded->attr;
    if (decoded->change != TASK_SAMPLED)
        return trace_add(&job->trace, decoded->sample, decoded->change, SPAN(""), NULL);
    bool stitched = stitch(job, decoded);
    if (decoded->sample.has_time) {
        job->first_time = job->first_time ? job->first_time : decoded->sample.time;
        job->last_time = MAX(job->last_time, decoded->sample.time);
    }
    job->samples++;
    job->stacked += decoded->facts.source != STACK_NONE;
    job->not_unwound += decoded->facts.source == STACK_NOT_UNWOUND;
    if (trace_is_wanted(job->options->trace)) {
        stack_quality_add(&job->quality, attr, &decoded->facts, stitched);
        return trace_add(&job->trace, decoded->sample, TASK_SAMPLED, span_of(attr->name),
                         &(struct payload){.bytes = decoded->payload, .format = attr->format});
    }
    if (attr->event == NO_ID)
        attr->event = collector_event(job->collector, span_of(attr->name),
                                      events_period_unit(span_of(attr->name)));
    decoded->sample.event = attr->event;
    TRY(collector_add(job->collector, &decoded->sample));
    if (collector_wants_event(job->collector, attr->event))
        stack_quality_add(&job->quality, attr, &decoded->facts, stitched);
    return NULL;
}

static void join_stack(struct job *job, struct decoded_sample *decoded) {
    uint32_t *stack = VECTOR_RESERVE(job->lanes[decoded->facts.root.lane], decoded->sample.depth);
    decoded_batch_put_own(job->committing, decoded, stack);
    decoded->sample.stack = stack;
}

static struct error *commit(void *context) {
    const struct piece *piece = context;
    struct job *job = piece->worker->job;
    const struct decoded_batch *batch = job->committing = &piece->decoded;
    damage_merge(&job->damage, &batch->damage, 0);
    collector_set_date(job->collector, piece->start);
    if (piece->batch->has_jit_maps)
        jit_clock_learn_locations(&job->jit_clock);

    for (size_t i = 0; i < batch->samples.count; i++) {
        struct decoded_sample *decoded = &batch->samples.items[i];
        if (!decoded->sample.stack)
            join_stack(job, decoded);
        if (piece->batch->has_jit_maps)
            jit_clock_date(&job->jit_clock, decoded);
        TRY(deferred_is_complete(decoded) ? add_sample(job, decoded)
                                          : deferred_add(&job->deferred, decoded));
    }
    atomic_store(&piece->batch->is_spent, true);
    return NULL;
}

static void report_early_end(const struct job *job) {
    const struct record_reader *damaged = record_queue_damaged(&job->source.queue);
    const struct input *input = job->input;
    if (job->container.unfinished)
        messages_warn(input->messages,
                      "%s: perf did not finish this recording; kept its %" PRIu64
                      " whole sample%s. Stop perf with Ctrl-C, not SIGKILL",
                      input->name, job->samples, plural(job->samples));
    else if (damaged)
        messages_warn(
            input->messages, "%s: offset %" PRIu64 ": %s; kept the %" PRIu64 " sample%s before it",
            input->name, damaged->offset, damaged->damage, job->samples, plural(job->samples));
    else if (job->container.lacks_features)
        messages_warn(input->messages,
                      "%s: the recording is cut off after its samples, so event names and build "
                      "ids may be missing",
                      input->name);
}

static void report(struct job *job) {
    const struct input *input = job->input;
    const struct machine *machine = &job->source.machine;
    report_early_end(job);
    damage_merge(&job->damage, &job->source.damage, 0);
    damage_report_records(&job->damage, input->messages, input->name);
    if (job->not_unwound)
        messages_warn(
            input->messages,
            "%s: DWARF stacks can be unwound only for 64-bit x86 and Arm, so %" PRIu64
            " samples lack their user callers; use `perf script | fold` on the recording's machine",
            input->name, job->not_unwound);
    /* Newer perf counts at the end, as LOST_SAMPLES, what the LOST records told already. */
    trace_report_gaps(&job->trace, input->name, job->samples && !job->stacked,
                      MAX(machine->lost_records, machine->lost_samples));
    if (!collector_needs(job->collector)->stacks)
        return;
    jit_dumps_report(&job->source.jit_dumps);
    stack_quality_report(&job->quality, job->options->stitch, input);
}

static struct error *finish_trace(struct job *job) {
    for (size_t i = 0; i < job->recording.attrs.count; i++) {
        struct attr *attr = job->recording.attrs.items[i];
        recording_fix_name(&job->recording, attr);
        off_cpu_declare(&job->trace.off_cpu, span_of(attr->name));
    }
    return trace_finish(&job->trace, job->input->name);
}

/* Where the input goes on after one recording. */
struct sequel {
    bool is_recording;
    struct file_part file;
};

/* `cat a.data b.data` is two recordings. Anything else after the first is reported. */
static struct sequel find_sequel(const struct job *job) {
    const struct record_reader *records = &job->source.queue.lanes.items[0].reader;
    struct sequel sequel = {.is_recording = records->meets_recording, .file = job->container.file};
    uint64_t size =
        records->meets_recording ? records->offset - sequel.file.start : job->container.size;
    if (sequel.file.fd < 0)
        return sequel;
    /* A damaged header can lead to its own start, which must not be read again. */
    if (!size || size >= sequel.file.size)
        return (struct sequel){.is_recording = false, .file = sequel.file};
    sequel.file.start += size;
    sequel.file.size -= size;
    sequel.is_recording = container_starts_at(sequel.file);
    if (!sequel.is_recording)
        messages_warn(job->input->messages,
                      "%s: offset %" PRIu64 ": skipped %" PRIu64
                      " bytes after the recording's end; if files were joined, name each of them",
                      job->input->name, sequel.file.start, sequel.file.size);
    return sequel;
}

static void declare_origin(struct job *job) {
    struct origin *origin = &job->recording.origin;
    origin->inputs = 1;
    origin->duration = weight_of((job->last_time - job->first_time) / 1000) / 1000000;
    collector_add_origin(job->collector, origin);
}

/* *NEXT says where the recording starts, and then where the next one does. */
static struct error *read_recording(struct job *job, struct sequel *next) {
    static const struct pipeline_steps steps = {
        .worker_size = sizeof(struct worker),
        .init_worker = read_symbols_early,
        .deinit_worker = deinit_worker,
        .piece_size = sizeof(struct piece),
        .deinit_piece = deinit_piece,
        .take = take,
        .process = process,
        .commit = commit,
        .between_pieces = between_pieces,
    };
    TRY(container_init(&job->container, job->input, next->file, &job->recording));
    job->rules.swap = job->recording.swap;
    record_queue_init(&job->source.queue, &job->container, job->input, &job->recording);
    TRY(pipeline_run(&steps, job, job->options->workers));
    TRY(container_check_sizes(&job->container));
    TRY(deferred_finish(&job->deferred));
    jit_clock_finish(&job->jit_clock);
    early_symbols_finish(&job->early);
    report(job);
    declare_origin(job);
    *next = find_sequel(job);
    return finish_trace(job);
}

static void job_init(struct job *job, struct input *input, struct collector *collector,
                     const struct perf_data_options *options) {
    struct locations *locations = collector_locations(collector);
    locations->only_modules =
        options->only_modules && !options->stitch && !trace_is_wanted(options->trace);
    bool reads_early = pipeline_threads(options->workers) > 1 &&
                       collector_needs(collector)->stacks && !locations->only_modules;
    *job = (struct job){
        .collector = collector,
        .options = options,
        .input = input,
        .recording = {.modules = &locations->modules, .modules_lock = &job->shared.modules_lock},
        .shared = {.locations = locations,
                   .addresses_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                   .modules_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP},
        .callers = {.shared = &job->shared, .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP},
        .early = {.shared = &job->shared, .workers = options->workers},
        .reads_symbols_early = reads_early && !input_is_live(input),
        .source = {.jit_dumps = {.recording = &job->recording, .input = input},
                   .reads_jit_maps = collector_needs(collector)->stacks &&
                                     !locations->only_modules && !input_is_live(input),
                   .keeps_task_changes = trace_is_off_cpu(options->trace),
                   .reads_kernel_early = reads_early},
        .jit_clock.shared = &job->shared,
        .deferred = {.pass_on = add_sample, .context = job},
    };

    unwind_rules_init(&job->rules, &job->shared);
    machine_init(&job->source.machine, &job->shared);
    trace_init(&job->trace, collector, options->trace);
}

static void job_deinit(struct job *job) {
    for (size_t i = 0; i < job->batches.count; i++) {
        sample_batch_deinit(job->batches.items[i]);
        free(job->batches.items[i]);
    }
    free(job->batches.items);
    for (size_t i = 0; i < STACK_LANES; i++)
        free(job->lanes[i].items);
    trace_deinit(&job->trace);
    stitcher_deinit(&job->stitcher);
    jit_clock_deinit(&job->jit_clock);
    deferred_deinit(&job->deferred);
    skipped_callers_deinit(&job->callers);
    unwind_rules_deinit(&job->rules);
    early_symbols_deinit(&job->early);
    batch_source_deinit(&job->source);
    recording_deinit(&job->recording);
    container_deinit(&job->container);
}

struct error *perf_data_read(struct input *input, struct collector *collector,
                             const struct perf_data_options *options) {
    for (struct sequel next = {.file.fd = -1};;) {
        struct job job;
        job_init(&job, input, collector, options);
        struct error *error = read_recording(&job, &next);
        job_deinit(&job);
        if (error || !next.is_recording)
            return error;
        TRY(collector_restart_input(collector, input));
    }
}

bool perf_data_recognise(struct span start, bool whole) {
    (void)whole;
    return perf_has_magic(start);
}
