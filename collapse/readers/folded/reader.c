#include "collapse/readers/folded/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/core/time_sorter.h"
#include "collapse/readers/folded/batch.h"
#include "collapse/readers/folded/changes.h"
#include "collapse/readers/folded/tally.h"
#include "lib/folded/folded_line.h"
#include "lib/frames/spelling.h"
#include "lib/io/overwrite.h"
#include "lib/profile/timestamp.h"
#include "lib/threads/pipeline.h"

struct job {
    struct collector *collector;
    struct pairs *pairs;
    struct chunker chunker;
    struct header header;
    struct folded_tally tally;
    id_list stack;        /* That of the last line, in locations. */
    struct sample sample; /* It keeps the task of the last line, which most lines share. */
    uint32_t wait_mark;   /* The location of that frame, or NO_ID until a line has it. */
    bool has_times;
    bool is_heap;
    struct changes changes;
    struct time_sorter sorter; /* Where only the order of timed lines is kept. */
};

struct worker {
    struct job *job;
    struct names names;
    uint32_t listed;   /* How many of them its pieces have listed. */
    id_list locations; /* By name. Only commits use it. */
};

struct piece {
    struct worker *worker;
    struct chunk chunk;
    struct folded_batch batch;
    span_list new_names;
};

static void deinit_worker(void *context) {
    struct worker *worker = context;
    names_deinit(&worker->names);
    free(worker->locations.items);
}

static void deinit_piece(void *context) {
    struct piece *piece = context;
    buffer_deinit(&piece->chunk.text);
    folded_batch_deinit(&piece->batch);
    free(piece->new_names.items);
}

static bool take(void *context) {
    struct piece *piece = context;
    return chunker_claim(&piece->worker->job->chunker, &piece->chunk);
}

static void process(void *context) {
    struct piece *piece = context;
    struct worker *worker = piece->worker;
    chunker_fill(&worker->job->chunker, &piece->chunk);
    piece->batch.names = &worker->names;
    folded_batch_parse(&piece->batch, buffer_span(&piece->chunk.text));
    names_list_new(&worker->names, &worker->listed, &piece->new_names);
}

static struct error *locate_new_names(struct worker *worker, const span_list *names) {
    struct job *job = worker->job;
    for (size_t i = 0; i < names->count; i++) {
        struct span name = names->items[i];
        *VECTOR_PUSH(worker->locations) =
            locations_add_frame(collector_locations(job->collector), raw_frame_of_text(name));
        if (!span_equal(name, WAIT_FRAME))
            continue;
        job->wait_mark = VECTOR_LAST(worker->locations);
        /* Only `fold --wall` writes this frame, so it tells the unit of text that has no header. */
        if (job->tally.signs.has_header)
            continue;
        measure_add_event(&job->header.measure, SPAN("wall"));
        TRY(measure_add_unit(&job->header.measure, SPAN("us")));
    }
    return NULL;
}

/* A wait lasts for as long as it weighs, unless several were merged into a slice. */
static bool is_wait(const struct job *job, const struct sample *sample) {
    if (job->header.time_base.slice || sample->weight % WEIGHT_ONE)
        return false;
    enum measure_kind kind = measure_kind(&job->header.measure);
    for (uint32_t at = 0; kind == MEASURE_WALL && at < sample->depth; at++)
        if (sample->stack[at] == job->wait_mark)
            return true;
    return kind == MEASURE_WAITING;
}

static struct error *add_timed(struct job *job, struct sample sample, uint64_t time) {
    const struct time_base *base = &job->header.time_base;
    uint64_t origin = collector_see_text_start(job->collector, base->has_start ? base->start : 0);
    if (time > UINT64_MAX - origin)
        return error_create(
            "the time is too large for the header's start; it must count from there");
    weight_t end = (weight_t)origin + time + sample.weight / WEIGHT_ONE * MICROSECOND;
    sample.time = origin + time;
    sample.has_time = job->has_times = true;
    /* Without an id, a flame chart goes by the root. A location is negative, as no real id is. */
    if (!sample.task.has_tid)
        sample.task.tid = sample.depth ? (int32_t)sample.stack[0] : -1;
    if (end > UINT64_MAX || !is_wait(job, &sample))
        return collector_add(job->collector, &sample);
    return collector_add_interval(job->collector, &sample, (uint64_t)end);
}

static struct error *add_count(struct job *job, const struct folded_entry *entry, uint32_t event,
                               weight_t count) {
    job->sample.event = event;
    job->sample.weight = count;
    const struct sample_needs *needs = collector_needs(job->collector);
    if (job->is_heap) {
        job->sample.time = entry->time;
        job->sample.has_time = job->has_times = entry->has_time;
        return event == EVENT_OF_FOLDED_TEXT ? changes_add(&job->changes, &job->sample) : NULL;
    }
    if (count < 0)
        return error_create("a negative count is a free, but no header says that this is a heap; "
                            "keep the first line of fold --timed, or give --at peak");
    if (needs->order && !needs->times && (entry->has_time || job->sorter.entries.count)) {
        struct sorted_sample held = {.sample = job->sample, .line = job->tally.lines + entry->line};
        held.sample.time = entry->time;
        held.sample.has_time = entry->has_time;
        time_sorter_add(&job->sorter, &held);
        return NULL;
    }
    return entry->has_time ? add_timed(job, job->sample, entry->time)
                           : collector_add(job->collector, &job->sample);
}

/* A line's only frame ends in its first number, if it has two. That is no part of a task. */
static struct span without_number(struct span name) {
    folded_cut_count(&name, &(weight_t){0});
    return name;
}

static void set_root(struct job *job, const struct folded_entry *entry, struct span root) {
    job->stack.items[0] =
        locations_add_frame(collector_locations(job->collector),
                            (struct raw_frame){.kind = RAW_TEXT_ROOT, .function = root});
    bool is_pair = entry->depth == 1 && pairs_are_wanted(job->pairs);
    job->sample.task = task_of_root(is_pair ? without_number(root) : root);
}

/* The worker's own table may be growing, so the text comes from the shared one. */
static struct span name_of(const struct worker *worker, uint32_t name) {
    return raw_frames_get(&collector_locations(worker->job->collector)->frames,
                          frame_of_location(worker->locations.items[name]))
        .function;
}

/* OWN holds the worker's names of the frames that the entry does not share. */
static struct error *add_entry(const struct piece *piece, const struct folded_entry *entry,
                               const uint32_t *own) {
    const struct worker *worker = piece->worker;
    struct job *job = worker->job;
    if (entry->depth > MAX_FRAMES)
        return profile_depth_error();
    struct span lone_frame = entry->depth == 1 && !entry->shared && !entry->has_time
                                 ? without_number(name_of(worker, own[0]))
                                 : SPAN("");
    if (!folded_tally_count(&job->tally, &piece->batch, entry, lone_frame))
        return NULL;
    uint32_t *stack = VECTOR_RESERVE(job->stack, entry->depth);
    for (uint32_t at = entry->shared; at < entry->depth; at++)
        stack[at] = worker->locations.items[own[at - entry->shared]];
    if (!entry->depth)
        job->sample.task = (struct task){0};
    else if (!entry->shared)
        set_root(job, entry, name_of(worker, own[0]));
    job->sample.stack = stack;
    job->sample.depth = entry->depth;
    TRY(add_count(job, entry, EVENT_OF_FOLDED_TEXT, entry->count));
    return pairs_take_first(job->pairs, entry->first_count)
               ? add_count(job, entry, EVENT_OF_FIRST_COUNT, entry->first_count)
               : NULL;
}

/* Where grep has taken the header, --at or a free among the first lines still shows a heap. */
static bool starts_heap(const struct job *job, const struct folded_batch *batch) {
    if (job->tally.signs.has_header)
        return job->header.measure.moment.kind == MOMENT_EVERY;
    for (size_t i = 0; i < batch->entries.count && batch->entries.items[i].has_time; i++)
        if (batch->entries.items[i].count < 0 || collector_needs(job->collector)->at.kind)
            return true;
    return false;
}

static struct error *commit(void *context) {
    struct piece *piece = context;
    struct job *job = piece->worker->job;
    const struct folded_batch *batch = &piece->batch;
    for (size_t i = 0; i < batch->headers.count; i++)
        TRY(header_add_line(&job->header, batch->headers.items[i]));
    job->tally.signs.has_header |= batch->headers.count != 0;
    if (!job->tally.data_lines)
        job->is_heap = starts_heap(job, batch);
    TRY(locate_new_names(piece->worker, &piece->new_names));
    const uint32_t *own = VECTOR_RESERVE(piece->batch.frames, 0);
    for (size_t i = 0; i < batch->entries.count; i++) {
        const struct folded_entry *entry = &batch->entries.items[i];
        struct error *error = add_entry(piece, entry, own);
        if (error)
            return error_at_line(error, job->tally.lines + entry->line);
        own += entry->depth - entry->shared;
    }
    folded_tally_add(&job->tally, batch, buffer_span(&piece->chunk.text));
    return chunk_check(&piece->chunk, job->tally.lines);
}

static unsigned holdings_of(const struct job *job) {
    const struct origin *origin = &job->header.origin;
    return HOLDS_STACKS | (job->has_times ? HOLDS_TIMES : 0) |
           (job->tally.signs.has_header ? HOLDS_HEADER : 0) |
           (origin->command || origin->date || origin->duration ? HOLDS_ORIGIN : 0) |
           (job->tally.rounded ? HOLDS_OTHER : 0);
}

static struct error *conclude(struct job *job, struct input *input) {
    struct folded_tally *tally = &job->tally;
    for (struct sorted_sample held; time_sorter_next(&job->sorter, &held);)
        TRY(error_at_line(held.sample.has_time ? add_timed(job, held.sample, held.sample.time)
                                               : collector_add(job->collector, &held.sample),
                          held.line));
    input->holds = holdings_of(job);
    TRY(folded_tally_check(tally));
    TRY(pairs_add_input(job->pairs, tally->data_lines, &tally->unpaired, input->name));
    folded_tally_report(tally, &job->header.measure, input);
    if (job->is_heap)
        return changes_finish(&job->changes, &job->header, job->collector, input);
    return tally->data_lines
               ? collector_declare_folded(job->collector, &job->header, tally->total, input->name)
               : NULL;
}

struct error *folded_read(struct input *input, struct collector *collector, struct pairs *pairs,
                          struct parallelism parallelism) {
    static const struct pipeline_steps steps = {.worker_size = sizeof(struct worker),
                                                .deinit_worker = deinit_worker,
                                                .piece_size = sizeof(struct piece),
                                                .deinit_piece = deinit_piece,
                                                .take = take,
                                                .process = process,
                                                .commit = commit};
    struct job job = {
        .collector = collector,
        .pairs = pairs,
        .chunker = {.input = input, .chunk_size = parallelism.chunk_size},
        .wait_mark = NO_ID,
    };
    struct error *error = pipeline_run(&steps, &job, parallelism.workers);
    if (!error)
        error = conclude(&job, input);
    chunker_deinit(&job.chunker);
    header_deinit(&job.header);
    free(job.stack.items);
    changes_deinit(&job.changes);
    time_sorter_deinit(&job.sorter);
    return error;
}
