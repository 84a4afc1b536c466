#include "collapse/readers/perf_script/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/core/depth_limit.h"
#include "collapse/core/probe.h"
#include "collapse/core/time_sorter.h"
#include "collapse/readers/perf_script/records.h"
#include "collapse/readers/perf_script/survey.h"
#include "lib/threads/pipeline.h"

/* How far the stacks are searched for a call of the frame that they all start with. */
enum { LINES_SEARCHED = 32 << 10 };

struct job {
    struct collector *collector;
    const struct perf_script_options *options;
    struct chunker chunker;
    struct shape shape;
    struct trace trace;
    bool is_tracing;
    bool is_sorting;
    struct time_sorter sorter;
    struct buffer record; /* For the sorter. */
    uint64_t lines;
    uint64_t good_lines;
    uint64_t samples;
    uint64_t stacked;
    struct deepest_chains deepest;
    uint64_t lost;
    uint64_t trace_errors;
    struct damage damage;
    enum script_end end;
    bool has_last_newline;
    uint64_t rooted;   /* Samples that have a frame. */
    uint32_t root;     /* The outermost frame of the first of them. */
    bool roots_differ; /* Another has a different one, or that frame has a caller somewhere. */

    id_list frames;       /* Of the given location that is being added. */
    struct sample sample; /* The one that is being committed. */
    uint32_t last_event;
    bool last_had_period;
};

struct worker {
    struct job *job;
    struct script_memory memory;
    uint32_t listed_frames; /* How many of its frames and given locations its pieces have listed. */
    uint32_t listed_given;
    VECTOR(bool) is_inlined; /* By the id that its batches' stacks hold. */
    bool has_inlined;

    id_list shared_frames; /* By its frame. Only commits use it. */
    pthread_mutex_t lock;  /* A commit holds it to add to the locations, and the worker to read. */
    id_list locations;     /* By the id that its batches' stacks hold. */
};

struct piece {
    struct worker *worker;
    struct chunk chunk;
    struct script_batch batch;
    span_list new_frames;
    span_list new_given;
    id_list stacks;    /* The batch's stacks as locations, each root first. */
    id_list unlocated; /* The positions there that still hold one of the worker's ids. */
    id_list chains;    /* By sample: its depth without inlined calls. */
};

static void init_worker(void *context) {
    struct worker *worker = context;
    struct job *job = worker->job;
    const struct sample_needs *needs = collector_needs(job->collector);
    struct frame_ids_options frames = {
        .detail = collector_locations(job->collector)->frames.detail,
        .keep_source_lines = job->options->keep_source_lines,
        .expand_inlines = job->options->expand_inlines,
        .looks_up = job->options->expand_inlines || job->options->add_lines,
    };
    struct batch_options options = {
        .frames = frames,
        .keeps_task_changes = trace_is_off_cpu(job->options->trace),
        .sums_samples = !job->is_tracing && !needs->order && !needs->ranges && !needs->tasks &&
                        !needs->labels && !input_is_live(job->chunker.input),
    };
    script_memory_init(&worker->memory, &options);
    worker->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
}

static void deinit_worker(void *context) {
    struct worker *worker = context;
    script_memory_deinit(&worker->memory);
    free(worker->is_inlined.items);
    free(worker->shared_frames.items);
    free(worker->locations.items);
}

static void deinit_piece(void *context) {
    struct piece *piece = context;
    buffer_deinit(&piece->chunk.text);
    script_batch_deinit(&piece->batch);
    free(piece->new_frames.items);
    free(piece->new_given.items);
    free(piece->stacks.items);
    free(piece->unlocated.items);
    free(piece->chains.items);
}

static bool take(void *context) {
    struct piece *piece = context;
    return chunker_claim(&piece->worker->job->chunker, &piece->chunk);
}

static void find_inlined(struct worker *worker) {
    const struct frame_ids *own = &worker->memory.frame_ids;
    bool looks_up = own->options.looks_up;
    size_t count = looks_up ? names_count(&own->given) : raw_frames_count(&own->frames);
    for (uint32_t id = (uint32_t)worker->is_inlined.count; id < count; id++) {
        uint32_t frame =
            looks_up ? given_holder((const void *)names_get(&own->given, id).data) : id;
        bool is_inlined = raw_frames_get(&own->frames, frame).inlined;
        *VECTOR_PUSH(worker->is_inlined) = is_inlined;
        worker->has_inlined |= is_inlined;
    }
}

/* The limits on a chain do not count the inlined calls that perf adds to it. */
static uint32_t chain_depth(const struct worker *worker, const uint32_t *frames, uint32_t depth) {
    uint32_t walked = depth;
    for (uint32_t at = 0; worker->has_inlined && at < depth; at++)
        walked -= worker->is_inlined.items[frames[at]];
    return walked;
}

/* Does for each frame what needs no turn. Only the new ones are left for the commit. */
static void locate_stacks(struct piece *piece) {
    struct worker *worker = piece->worker;
    struct script_batch *batch = &piece->batch;
    const uint32_t *frames = VECTOR_RESERVE(batch->frames, 0);
    uint32_t *stacks = VECTOR_RESERVE(piece->stacks, batch->frames.count);
    uint32_t *chains = VECTOR_RESERVE(piece->chains, batch->samples.count);
    piece->unlocated.count = 0;
    pthread_mutex_lock(&worker->lock);
    const id_list known = worker->locations;
    for (size_t i = 0, to = 0; i < batch->samples.count; i++) {
        uint32_t depth = batch->samples.items[i].depth;
        chains[i] = chain_depth(worker, frames, depth);
        for (uint32_t at = depth; at--; to++) {
            uint32_t id = frames[at];
            if (id >= known.count)
                *VECTOR_PUSH(piece->unlocated) = (uint32_t)to;
            stacks[to] = id < known.count ? known.items[id] : id;
        }
        frames += depth;
    }
    pthread_mutex_unlock(&worker->lock);
}

static void parse_chunk(struct piece *piece) {
    piece->batch.shape = &piece->worker->job->shape;
    piece->batch.memory = &piece->worker->memory;
    records_parse(&piece->batch, buffer_span(&piece->chunk.text));
}

static void place_sites(struct script_batch *batch) {
    uint32_t *stack = VECTOR_RESERVE(batch->frames, 0);
    for (size_t i = 0; i < batch->samples.count; stack += batch->samples.items[i++].depth)
        frame_ids_place_sites(&batch->memory->frame_ids, stack, batch->samples.items[i].depth);
}

static void prepare_commit(struct piece *piece) {
    struct worker *worker = piece->worker;
    const struct frame_ids *own = &worker->memory.frame_ids;
    if (own->options.looks_up)
        place_sites(&piece->batch);
    names_list_new(&own->frames.packed, &worker->listed_frames, &piece->new_frames);
    names_list_new(&own->given, &worker->listed_given, &piece->new_given);
    find_inlined(worker);
    locate_stacks(piece);
}

static void process(void *context) {
    struct piece *piece = context;
    chunker_fill(&piece->worker->job->chunker, &piece->chunk);
    parse_chunk(piece);
    prepare_commit(piece);
}

static void release_sums(void *context) {
    struct piece *piece = context;
    piece->chunk.text.size = 0;
    parse_chunk(piece);
    script_batch_release_sums(&piece->batch);
    prepare_commit(piece);
}

static uint32_t event_of(struct job *job, const struct heading *heading) {
    bool has_period = heading->fields & FIELD_PERIOD;
    const struct event *events = collector_events(job->collector)->list.items;
    if (job->last_event == NO_ID || has_period != job->last_had_period ||
        !span_equal(events[job->last_event].name, heading->event))
        job->last_event =
            collector_event(job->collector, heading->event,
                            has_period ? events_period_unit(heading->event) : "samples");
    job->last_had_period = has_period;
    return job->last_event;
}

/* An id for a location's outermost frame, which is the same at any address. */
static uint32_t outermost_frame(const struct job *job, uint32_t location) {
    if (!location_is_address(location))
        return location;
    const struct locations *locations = collector_locations(job->collector);
    return given_holder(locations_given(locations, &locations->addresses.items[location]));
}

/* When every stack starts with one frame that nothing calls, a stack that has it is whole. */
static void compare_root(struct job *job, const struct script_sample *parsed,
                         const uint32_t *stack) {
    uint32_t root = outermost_frame(job, stack[0]);
    if (!job->rooted)
        job->root = root;
    job->rooted += parsed->count;
    job->roots_differ |= root != job->root;
    for (uint32_t at = 1; job->lines + parsed->line <= LINES_SEARCHED && at < parsed->depth; at++)
        job->roots_differ |= outermost_frame(job, stack[at]) == job->root;
}

/* A trace needs more than the sample: this holds the change, the event, a newline and the payload.
 */
static struct span pack_record(struct job *job, const struct script_sample *parsed) {
    job->record.size = 0;
    buffer_add_char(&job->record, (char)parsed->change);
    buffer_add(&job->record, parsed->heading.event);
    buffer_add_char(&job->record, '\n');
    buffer_add(&job->record, parsed->heading.rest);
    return buffer_span(&job->record);
}

static void hold_sample(struct job *job, struct sample sample, const struct script_sample *parsed) {
    const struct sample_needs *needs = collector_needs(job->collector);
    /* The default event is the text's first, whether or not the times are kept. */
    if (!job->is_tracing && !needs->ranges && !needs->tasks &&
        collector_events(job->collector)->list.items[sample.event].fate == EVENT_UNDECIDED)
        collector_declare_events(job->collector, &(id_list){.items = &sample.event, .count = 1}, 0);
    time_sorter_add(
        &job->sorter,
        &(struct sorted_sample){.sample = sample,
                                .line = job->lines + parsed->line,
                                .extra = job->is_tracing ? pack_record(job, parsed) : SPAN("")});
}

static struct error *release_sample(struct job *job, const struct sorted_sample *held) {
    if (!job->is_tracing)
        return collector_add(job->collector, &held->sample);
    struct payload payload = {.bytes = span_skip(held->extra, 1)};
    struct span event = span_cut(&payload.bytes, '\n');
    return trace_add(&job->trace, held->sample, (enum task_change)held->extra.data[0], event,
                     &payload);
}

static struct error *add_sample(struct job *job, const struct script_sample *parsed,
                                const uint32_t *stack) {
    const struct heading *heading = &parsed->heading;
    if (!job->roots_differ && parsed->depth)
        compare_root(job, parsed, stack);
    struct sample *sample = &job->sample;
    sample->weight = weight_of(parsed->weight);
    sample->count = parsed->count;
    sample->stack = stack;
    sample->depth = parsed->depth;
    sample->time = heading->time;
    sample->cpu = heading->cpu;
    sample->task = heading->task;
    sample->has_time = heading->fields & FIELD_TIME;
    sample->has_cpu = heading->fields & FIELD_CPU;
    job->samples += parsed->change == TASK_SAMPLED ? parsed->count : 0;
    if (!job->is_tracing)
        sample->event = event_of(job, heading);
    if (job->is_sorting) {
        hold_sample(job, *sample, parsed);
        return NULL;
    }
    return job->is_tracing ? trace_add(&job->trace, *sample, parsed->change, heading->event,
                                       &(struct payload){.bytes = heading->rest})
                           : collector_add(job->collector, sample);
}

static uint32_t locate_given(const struct worker *worker, const struct given_location *given) {
    uint32_t *frames = VECTOR_RESERVE(worker->job->frames, given->count);
    for (uint32_t i = 0; i < given->count; i++)
        frames[i] = worker->shared_frames.items[given->frames[i]];
    return locations_add_given(collector_locations(worker->job->collector), given, frames);
}

/* Gives a location to each id that the worker's stacks have gained, and returns them all. */
static const uint32_t *update_locations(const struct piece *piece) {
    struct worker *worker = piece->worker;
    struct locations *locations = collector_locations(worker->job->collector);
    bool looks_up = worker->memory.options.frames.looks_up;
    struct names *shared = looks_up ? &locations->given_frames.packed : &locations->frames.packed;
    id_list *ids = &worker->shared_frames, *known = &worker->locations;
    for (size_t i = 0; i < piece->new_frames.count; i++)
        *VECTOR_PUSH(*ids) = names_intern(shared, piece->new_frames.items[i]);
    pthread_mutex_lock(&worker->lock);
    for (size_t id = known->count; !looks_up && id < ids->count; id++)
        *VECTOR_PUSH(*known) = location_of_frame(ids->items[id]);
    for (size_t i = 0; i < piece->new_given.count; i++)
        *VECTOR_PUSH(*known) = locate_given(worker, (const void *)piece->new_given.items[i].data);
    pthread_mutex_unlock(&worker->lock);
    return known->items;
}

static struct error *commit(void *context) {
    struct piece *piece = context;
    struct job *job = piece->worker->job;
    struct script_batch *batch = &piece->batch;
    if (batch->unmerged_line)
        return error_at_line(
            error_create("user stacks are printed apart from their samples; run "
                         "perf script without --no-merge-callchains, or give the perf.data"),
            job->lines + batch->unmerged_line);
    const uint32_t *ids = update_locations(piece);
    uint32_t *stack = piece->stacks.items;
    for (size_t i = 0; i < piece->unlocated.count; i++)
        stack[piece->unlocated.items[i]] = ids[stack[piece->unlocated.items[i]]];
    for (size_t i = 0; i < batch->samples.count; i++) {
        const struct script_sample *sample = &batch->samples.items[i];
        struct error *error = add_sample(job, sample, stack);
        if (error)
            return error_at_line(error, job->lines + sample->line);
        deepest_chains_add_several(&job->deepest, piece->chains.items[i], sample->count);
        stack += sample->depth;
    }
    damage_merge(&job->damage, &batch->damage, job->lines);
    job->lines += batch->lines;
    job->good_lines += batch->good_lines;
    job->stacked += batch->stacked;
    job->trace_errors += batch->trace_errors;
    if (piece->chunk.text.size) {
        job->end = batch->end;
        job->has_last_newline = span_last(buffer_span(&piece->chunk.text)) == '\n';
    }
    if (__builtin_add_overflow(job->lost, batch->lost, &job->lost))
        return error_create("the counts of lost samples add up to more than the limit of 2^64-1");
    return chunk_check(&piece->chunk, job->lines);
}

/* perf ends each line with a newline, and each call stack with a blank line. */
static void report_end(const struct job *job, const struct input *input) {
    /* With no file and no newline after it, `main` may be what is left of `main_loop`. */
    bool has_known_root =
        !job->roots_differ && job->rooted > 1 && (job->has_last_newline || job->shape.has_dsos);
    bool lacks_blank_line = (job->end == END_IN_STACK && !has_known_root) ||
                            (job->end == END_AT_HEADING && (job->stacked || job->samples == 1));
    if (lacks_blank_line && job->shape.lacks_blank_lines && job->has_last_newline)
        messages_note(input->messages,
                      "%s: the blank lines between samples are missing, so a cut in the last "
                      "stack would not show",
                      input->name);
    else if (lacks_blank_line || job->end == END_IN_LINE)
        messages_warn(input->messages,
                      "%s: line %" PRIu64 ": no %s ends the last sample, so it may be cut off; it "
                      "was kept. If the text is whole, add one",
                      input->name, job->lines, lacks_blank_line ? "blank line" : "newline");
}

static struct error *conclude(struct job *job, const struct input *input) {
    if (job->damage.count > job->good_lines)
        return error_create(
            "not perf script text: %" PRIu64 " of %" PRIu64 " lines are bad (line %" PRIu64
            ": %s). Save the output of `perf script` alone, with no other text and no wrapping",
            job->damage.count, job->damage.count + job->good_lines, job->damage.first,
            job->damage.cause);
    for (struct sorted_sample held; time_sorter_next(&job->sorter, &held);)
        TRY(error_at_line(release_sample(job, &held), held.line));
    TRY(trace_finish(&job->trace, input->name));
    damage_report_lines(&job->damage, input->messages, input->name);
    report_end(job, input);
    if (collector_needs(job->collector)->stacks)
        deepest_chains_report(job->deepest, DEPTH_BY_KERNEL_OR_SCRIPT, job->samples, input);
    if (job->trace_errors)
        messages_warn(input->messages,
                      "%s: perf reported %" PRIu64 " instruction trace error%s, so parts of the "
                      "trace are missing; record with a larger -m, or for a shorter time",
                      input->name, job->trace_errors, plural(job->trace_errors));
    trace_report_gaps(&job->trace, input->name, job->samples && !job->stacked, job->lost);
    return NULL;
}

/* --header has `# reference time: DATE = 1700000000.123456 (TOD) = 12.345678901 (monotonic)`. */
static struct clock_reading find_reference_time(struct span text) {
    while (span_starts(text, SPAN("#"))) {
        struct span line = span_cut(&text, '\n');
        struct clock_reading reading;
        if (!span_eat(&line, SPAN("# reference time: ")))
            continue;
        span_cut(&line, '=');
        struct span date = span_cut(&line, '=');
        if (timestamp_parse(span_cut_word(&date), &reading.date) &&
            timestamp_parse(span_cut_word(&line), &reading.time))
            return reading;
    }
    return (struct clock_reading){0};
}

bool perf_script_recognise(struct span start, bool whole) {
    struct shape shape;
    return survey_shape(&shape, start, whole);
}

struct error *perf_script_read(struct input *input, struct collector *collector,
                               const struct perf_script_options *options) {
    static const struct pipeline_steps steps = {.worker_size = sizeof(struct worker),
                                                .init_worker = init_worker,
                                                .deinit_worker = deinit_worker,
                                                .piece_size = sizeof(struct piece),
                                                .deinit_piece = deinit_piece,
                                                .take = take,
                                                .process = process,
                                                .commit = commit,
                                                .process_last = release_sums};
    const struct parallelism *parallelism = &options->parallelism;
    struct job job = {
        .collector = collector,
        .options = options,
        .chunker = {.input = input,
                    .chunk_size = parallelism->chunk_size,
                    .cut = shape_cut,
                    .context = &job.shape},
        .is_tracing = trace_is_wanted(options->trace),
        .sample = {.has_task = true},
        .last_event = NO_ID,
    };
    trace_init(&job.trace, collector, options->trace);
    for (size_t size = FIRST_PROBE_SIZE; size <= LARGEST_PROBE_SIZE; size *= PROBE_GROWTH) {
        struct span start = input_peek(input, size);
        collector_set_date(collector, find_reference_time(start));
        if (survey_shape(&job.shape, start, start.size < size))
            break;
    }
    job.is_sorting =
        job.shape.fields & FIELD_TIME && !input_is_live(input) &&
        (time_sorter_is_needed(collector_needs(collector)) || trace_is_off_cpu(options->trace));
    struct error *error = pipeline_run(&steps, &job, parallelism->workers);
    if (!error)
        error = conclude(&job, input);
    trace_deinit(&job.trace);
    time_sorter_deinit(&job.sorter);
    buffer_deinit(&job.record);
    chunker_deinit(&job.chunker);
    free(job.frames.items);
    return error;
}
