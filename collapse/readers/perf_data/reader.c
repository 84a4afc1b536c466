/* Reading, decoding and merging each take the records in order, and overlap on different threads.
 */
#include "collapse/readers/perf_data/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/readers/perf_data/decoder.h"
#include "lib/base/pipeline.h"

struct job {
    struct collector *collector;
    struct record_queue queue;
    struct decoder decoder;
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
    uint32_t *frames = VECTOR_RESERVE(worker->batch.frames, 0);
    for (size_t i = 0; i < worker->batch.samples.count; i++) {
        struct sample *sample = &worker->batch.samples.items[i].sample;
        frames_reverse(frames, sample->depth);
        sample->stack = frames;
        sample->hash = frames_hash(frames, sample->depth);
        frames += sample->depth;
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
    if (trace_is_wanted(job->trace.options))
        return commit_to_trace(&job->trace, &worker->batch);
    for (size_t i = 0; i < worker->batch.samples.count; i++) {
        struct decoded_sample *decoded = &worker->batch.samples.items[i];
        struct attr *attr = decoded->attr;
        if (i + PROFILE_LOOKAHEAD < worker->batch.samples.count)
            collector_prefetch(job->collector, decoded[PROFILE_LOOKAHEAD].sample.hash,
                               decoded[PROFILE_LOOKAHEAD / 2].sample.hash,
                               decoded[PROFILE_LOOKAHEAD / 4].sample.hash);
        if (attr->event == NO_ID)
            attr->event = collector_event(job->collector, span_of(attr->name),
                                          events_period_unit(span_of(attr->name)));
        decoded->sample.event = attr->event;
        TRY(collector_add(job->collector, &decoded->sample));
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
    trace_report_gaps(&job->trace, input->name, decoder->samples && !decoder->stacked,
                      MAX(decoder->machine.lost_records, decoder->machine.lost_samples));
}

/* Where the input goes on after one recording. */
struct sequel {
    bool is_recording;
    struct file_part file;
};

/* `cat a.data b.data` is two recordings. Anything else after the first is reported. */
static struct sequel find_sequel(const struct job *job, const struct container *container,
                                 const struct input *input) {
    const struct record_reader *records = &job->queue.lanes.items[0].reader;
    struct sequel sequel = {.is_recording = records->meets_recording, .file = container->file};
    uint64_t size =
        records->meets_recording ? records->offset - sequel.file.start : container->size;
    if (sequel.file.fd < 0 || !size || size >= sequel.file.size)
        return sequel;
    sequel.file.start += size;
    sequel.file.size -= size;
    sequel.is_recording = container_starts_at(sequel.file);
    if (!sequel.is_recording)
        messages_warn(input->messages,
                      "%s: offset %" PRIu64 ": skipped %" PRIu64
                      " bytes after the recording's end; "
                      "if files were joined, name each of them",
                      input->name, sequel.file.start, sequel.file.size);
    return sequel;
}

static struct error *read_samples(struct collector *collector, struct input *input,
                                  struct container *container, struct recording *recording,
                                  const struct perf_data_options *options, struct sequel *sequel) {
    static const struct pipeline_steps steps = {.worker_size = sizeof(struct worker),
                                                .init_worker = NULL,
                                                .deinit_worker = deinit_worker,
                                                .take = take,
                                                .process = process,
                                                .commit = commit,
                                                .in_turn = true};
    struct job job = {.collector = collector};
    record_queue_init(&job.queue, container, input, recording);
    decoder_init(&job.decoder, options->trace, recording, collector_locations(collector));
    trace_init(&job.trace, collector, options->trace);
    struct error *error = pipeline_run(&steps, &job, options->workers);
    if (!error) {
        report(&job, container, input);
        *sequel = find_sequel(&job, container, input);
        error = finish_trace(&job.trace, recording, input->name);
    }
    trace_deinit(&job.trace);
    decoder_deinit(&job.decoder);
    record_queue_deinit(&job.queue);
    return error;
}

struct error *perf_data_read(struct input *input, struct collector *collector,
                             const struct perf_data_options *options) {
    for (struct sequel next = {.file.fd = -1};;) {
        struct container container;
        struct recording recording = {.modules = &collector_locations(collector)->modules};
        struct error *error = container_init(&container, input, next.file, &recording);
        if (!error)
            error = read_samples(collector, input, &container, &recording, options, &next);
        container_deinit(&container);
        recording_deinit(&recording);
        if (error || !next.is_recording)
            return error;
        TRY(collector_restart_input(collector, input));
    }
}

bool perf_data_recognise(struct span start, bool whole) {
    (void)whole;
    return perf_has_magic(start);
}
