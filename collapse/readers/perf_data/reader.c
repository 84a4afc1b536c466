/* perf's own recordings. Reading, decoding and merging each take records in order, and overlap. */
#include <inttypes.h>
#include <stdlib.h>

#include "collapse/formats.h"
#include "collapse/readers/perf_data/decoder.h"
#include "collapse/trace/trace.h"
#include "lib/base/pipeline.h"

struct job {
    struct collector *collector;
    struct record_queue queue;
    struct decoder decoder;
    struct profile raw;
    struct trace trace;
};

struct worker {
    struct job *job;
    record_batch records;
    bool more;
    struct decoded_batch batch;
};

static void deinit_worker(void *context) {
    struct worker *worker = context;
    free(worker->records.items);
    decoded_batch_deinit(&worker->batch);
}

static bool take(void *context) {
    struct worker *worker = context;
    return worker->more = record_queue_take(&worker->job->queue, &worker->records);
}

static void process(void *context) {
    struct worker *worker = context;
    decoder_fill(&worker->job->decoder, &worker->records, !worker->more, &worker->batch);
}

static void put_roots_first(struct worker *worker) {
    uint32_t *frames = worker->batch.frames.items;
    for (size_t i = 0; i < worker->batch.samples.count; i++) {
        struct sample *sample = &worker->batch.samples.items[i].sample;
        sample->frames = frames;
        frames += sample->depth;
        frames_reverse(sample->frames, sample->depth);
        if (worker->job->collector->settings->no_comm) {
            sample->frames[0] = worker->job->decoder.machine.locations->no_frame;
            sample->frames += sample->depth > 1;
            sample->depth -= sample->depth > 1;
        }
        sample->hash = frames_hash(sample->frames, sample->depth);
    }
}

static struct error *commit_to_trace(struct trace *trace, const struct decoded_batch *batch) {
    struct span payloads = buffer_span(&batch->payloads);
    for (size_t i = 0; i < batch->samples.count; i++) {
        const struct decoded_sample *decoded = &batch->samples.items[i];
        bool sampled = decoded->change == TASK_SAMPLED;
        struct payload payload = {.bytes = span_head(payloads, decoded->payload_size),
                                  .format = sampled ? decoded->attr->format : NULL};
        payloads = span_skip(payloads, decoded->payload_size);
        TRY(trace_add(trace, decoded->sample, decoded->change,
                      span_of(sampled ? decoded->attr->name : ""), &payload));
    }
    return NULL;
}

static struct error *finish_trace(struct trace *trace, struct recording *recording,
                                  const char *input_name) {
    for (size_t i = 0; i < recording->attrs.count; i++) {
        recording_fix_name(recording, recording->attrs.items[i]);
        off_cpu_declare(&trace->off_cpu, span_of(recording->attrs.items[i]->name));
    }
    return trace_finish(trace, input_name);
}

static struct error *commit(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    put_roots_first(worker);
    if (fold_is_tracing(job->collector->settings))
        return commit_to_trace(&job->trace, &worker->batch);
    for (size_t i = 0; i < worker->batch.samples.count; i++) {
        struct decoded_sample *decoded = &worker->batch.samples.items[i];
        struct attr *attr = decoded->attr;
        if (i + PROFILE_LOOKAHEAD < worker->batch.samples.count)
            profile_prefetch(&job->raw, decoded[PROFILE_LOOKAHEAD].sample.hash,
                             decoded[PROFILE_LOOKAHEAD / 2].sample.hash,
                             decoded[PROFILE_LOOKAHEAD / 4].sample.hash);
        if (attr->event == NO_ID)
            attr->event = collector_event(job->collector, span_of(attr->name),
                                          events_period_unit(span_of(attr->name)));
        decoded->sample.event = attr->event;
        TRY(collector_add(job->collector, &job->raw, &decoded->sample));
    }
    return NULL;
}

static void report(const struct job *job, const struct container *container,
                   const struct input *input) {
    const struct decoder *decoder = &job->decoder;
    const struct record_reader *damaged = record_queue_damaged(&job->queue);
    struct messages *messages = input->messages;
    if (container->unfinished)
        messages_warn(messages,
                      "%s: perf did not finish this recording; kept its %" PRIu64
                      " whole sample%s. "
                      "Stop perf with Ctrl-C, not SIGKILL",
                      input->name, decoder->samples, plural(decoder->samples));
    else if (damaged)
        messages_warn(messages,
                      "%s: offset %" PRIu64 ": %s; kept the %" PRIu64 " sample%s before it",
                      input->name, damaged->offset, damaged->damage, decoder->samples,
                      plural(decoder->samples));
    else if (container->lacks_features)
        messages_warn(messages,
                      "%s: the recording is cut off after its samples, so event names and build "
                      "ids may be missing",
                      input->name);
    damage_report_records(&decoder->damage, messages, input->name);
    if (decoder->builder.not_unwound)
        messages_warn(
            messages,
            "%s: DWARF stacks can be unwound only for 64-bit x86 and Arm, so %" PRIu64
            " samples lack their user callers; use `perf script | fold` on the recording's machine",
            input->name, decoder->builder.not_unwound);
    /* Newer perf counts at the end, as LOST_SAMPLES, what the LOST records told already. */
    collector_report_recording(job->collector, input->name, decoder->samples && !decoder->stacked,
                               MAX(decoder->machine.lost_records, decoder->machine.lost_samples));
}

static struct error *read_samples(struct collector *collector, struct input *input,
                                  struct container *container, struct recording *recording,
                                  struct locations *locations) {
    static const struct pipeline_steps steps = {.worker_size = sizeof(struct worker),
                                                .init_worker = NULL,
                                                .deinit_worker = deinit_worker,
                                                .take = take,
                                                .process = process,
                                                .commit = commit,
                                                .in_turn = true};
    struct job job = {
        .collector = collector,
        .raw.keep_order = collector->profile.keep_order,
    };
    record_queue_init(&job.queue, container, input, recording);
    decoder_init(&job.decoder, collector->settings, recording, locations);
    trace_init(&job.trace, collector, &job.raw,
               locations_fixed(locations, names_intern(&locations->fixed_names, WAKER_MARK)));
    struct error *error = pipeline_run(&steps, &job, collector->settings->parallelism.workers);
    if (!error) {
        report(&job, container, input);
        error = finish_trace(&job.trace, recording, input->name);
    }
    trace_deinit(&job.trace);
    decoder_deinit(&job.decoder);
    record_queue_deinit(&job.queue);
    if (!error && !collector->settings->list) {
        locations_name(locations, collector);
        error = locations_translate(locations, &job.raw, collector, input->name);
    }
    profile_deinit(&job.raw);
    return error;
}

static struct error *read_recording(struct collector *collector, struct input *input) {
    struct symbol_options options = fold_symbol_options(collector->settings, true);
    struct locations locations;
    struct container container;
    locations_init(&locations, &options);
    struct recording recording = {.modules = &locations.modules};
    struct error *error = container_init(&container, input, &recording);
    if (!error)
        error = read_samples(collector, input, &container, &recording, &locations);
    container_deinit(&container);
    recording_deinit(&recording);
    locations_deinit(&locations);
    return error;
}

static bool recognise(struct span start, bool whole) {
    (void)whole;
    return perf_has_magic(start);
}

const struct format perf_data_format = {
    .name = "perf-data", .recognise = recognise, .read = read_recording, .has_traces = true};
