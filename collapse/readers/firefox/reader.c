#include "collapse/readers/firefox/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/readers/firefox/frames.h"
#include "lib/formats/call_tree.h"

/* All waits together are cut into about this many pieces at most. */
enum { MOST_PIECES = 10000000 };

/* In milliseconds, and still a number of nanoseconds in 63 bits. */
#define LATEST_TIME 4e12

static const struct weight_type {
    const char *name, *event, *unit;
    double scale;
} weight_types[] = {
    {"samples", "samples", "samples", 1},
    {"tracing-ms", "time", "us", 1000},
    {"bytes", "space", "bytes", 1},
};

#define OF_SAMPLES (&weight_types[0])
#define OF_TIME (&weight_types[1])

struct reader {
    struct input *input;
    struct collector *collector;
    struct firefox_document document;
    struct firefox_frames frames;

    /* The stacks of all parts. With return addresses, each has a call as a caller and as a leaf. */
    struct call_tree tree;
    uint32_t *first_calls; /* By part. */
    uint32_t calls_per_stack;

    double first_time;
    bool has_times;
    double cpu_scale; /* To the unit of the event, or 0 if there is no such event. */
    uint32_t cpu_event;
    /* Weights of the type `samples`. */
    double all, resting;
    uint64_t stackless;
    uint64_t busy, too_busy; /* Samples with CPU time, and with more than had passed. */
};

/* One row of a thread's samples. */
struct row {
    double time, gap; /* Since the profile's start, and since the row before. */
    double weight, cpu;
    uint32_t call; /* NO_ID if it has no stack. */
};

static struct error *damaged(const char *what) {
    return error_create("the profile is damaged: %s; save it again", what);
}

static const struct weight_type *weight_type_of(const struct firefox_part *thread) {
    for (size_t i = 0; i < ARRAY_SIZE(weight_types); i++)
        if (!thread->weight_type.size ||
            span_equal(thread->weight_type, span_of(weight_types[i].name)))
            return &weight_types[i];
    return NULL;
}

/* `samply --per-cpu-threads` repeats every sample in a process of that name. */
static size_t sample_count(const struct firefox_part *part) {
    bool is_copy = span_equal(part->process_name, SPAN("CPU")) && span_equal(part->pid, SPAN("0"));
    return part->is_whole && !is_copy ? part->columns[COLUMN_SAMPLE_STACK].count : 0;
}

/* The position of the part whose stack table a thread uses. */
static size_t stack_owner(const struct reader *reader, const struct firefox_part *thread) {
    return thread->columns[COLUMN_STACK_FRAME].count
               ? (size_t)(thread - reader->document.parts.items)
               : 0;
}

/* The CPU time of a thread's first sample may be from before the recording. */
static struct row row_of(const struct reader *reader, const struct firefox_part *thread,
                         uint32_t at) {
    const struct firefox_document *document = &reader->document;
    const struct firefox_part *parts = document->parts.items;
    uint32_t stack = firefox_position(thread->columns[COLUMN_SAMPLE_STACK].items[at]);
    double time = firefox_cell(document, thread, COLUMN_SAMPLE_TIME, at);
    return (struct row){
        .time = time + (thread->parent ? parts[thread->parent].start_time - parts->start_time : 0),
        .gap = time - firefox_cell(document, thread, COLUMN_SAMPLE_TIME, at - 1),
        .weight = thread->columns[COLUMN_SAMPLE_WEIGHT].count
                      ? firefox_cell(document, thread, COLUMN_SAMPLE_WEIGHT, at)
                      : 1,
        .cpu = at ? firefox_cell(document, thread, COLUMN_SAMPLE_CPU, at) : NAN,
        .call = stack == NO_ID ? NO_ID
                               : reader->first_calls[stack_owner(reader, thread)] +
                                     (stack + 1) * reader->calls_per_stack - 1,
    };
}

static uint32_t prefix_of(const struct firefox_part *part, uint32_t stack) {
    const firefox_cells *offsets = &part->columns[COLUMN_STACK_PREFIX_OFFSET];
    if (!offsets->count)
        return firefox_position(part->columns[COLUMN_STACK_PREFIX].items[stack]);
    uint32_t offset = firefox_position(offsets->items[stack]);
    return !offset ? NO_ID : offset <= stack ? stack - offset : NO_ID - 1;
}

/* LOCATIONS has those of each frame: as a caller, and then as a leaf if that differs. */
static struct error *add_calls(struct reader *reader, const struct firefox_part *part,
                               const uint32_t *locations) {
    const firefox_cells *frames = &part->columns[COLUMN_STACK_FRAME];
    size_t offsets = part->columns[COLUMN_STACK_PREFIX_OFFSET].count;
    uint32_t first = (uint32_t)reader->tree.calls.count, each = reader->calls_per_stack;
    if (frames->count != (offsets ? offsets : part->columns[COLUMN_STACK_PREFIX].count))
        return damaged("the columns of its stacks differ in length");
    for (uint32_t stack = 0; stack < frames->count; stack++) {
        uint32_t frame = firefox_position(frames->items[stack]), prefix = prefix_of(part, stack);
        if (frame >= firefox_frame_count(part) || (prefix != NO_ID && prefix >= frames->count))
            return damaged("a stack has a frame or a caller that is not listed");
        for (uint32_t i = 0; i < each; i++)
            *VECTOR_PUSH(reader->tree.calls) =
                (struct call){.parent = prefix == NO_ID ? NO_ID : first + prefix * each,
                              .frame = locations[frame * each + i]};
        TRY(call_tree_check_size(&reader->tree, 0));
    }
    return NULL;
}

static struct error *add_stacks(struct reader *reader, const struct firefox_part *part) {
    uint32_t each = reader->calls_per_stack;
    uint32_t *locations = xcalloc(firefox_frame_count(part) * each, sizeof *locations);
    for (uint32_t i = 0; i < firefox_frame_count(part) * each; i++)
        locations[i] = firefox_frames_locate(&reader->frames, part, i / each, i % each + 1 < each);
    struct error *error = add_calls(reader, part, locations);
    free(locations);
    return error;
}

/* How many of the file's units of CPU time make a millisecond, or 0 if they are not of time. */
static double cpu_in_millisecond(struct span unit) {
    if (span_equal(unit, SPAN("ns")))
        return 1e6;
    return span_equal(unit, SPAN("\u00b5s")) || span_equal(unit, SPAN("us")) ? 1e3 : 0;
}

static struct error *survey_thread(struct reader *reader, const struct firefox_part *thread) {
    const struct firefox_part *owner = &reader->document.parts.items[stack_owner(reader, thread)];
    const struct weight_type *type = weight_type_of(thread);
    double cpu_in_ms = cpu_in_millisecond(reader->document.cpu_unit);
    if (!type)
        return error_create("its weights are of the type `%.*s`, which flamekit does not know",
                            SPAN_ARGS(span_head(thread->weight_type, 40)));
    for (uint32_t at = 0; at < sample_count(thread); at++) {
        struct row row = row_of(reader, thread, at);
        double stack = thread->columns[COLUMN_SAMPLE_STACK].items[at];
        if (row.weight < 0)
            return error_create("it has negative weights, as a comparison of two profiles does; "
                                "give difffold the two themselves");
        if (!(row.weight < LATEST_TIME * 1000) || row.cpu > 1e18)
            return damaged("a sample has no weight, or an impossible one");
        if (stack < 0 || stack >= (double)owner->columns[COLUMN_STACK_FRAME].count)
            return damaged("a sample has a stack that is not listed");
        reader->has_times &= fabs(row.time) + (type == OF_TIME ? row.weight : 0) < LATEST_TIME;
        reader->first_time = fmin(reader->first_time, row.time);
        reader->stackless += row.call == NO_ID;
        if (row.call == NO_ID)
            continue;
        reader->tree.calls.items[row.call].is_sampled = true;
        reader->all += type == OF_SAMPLES ? row.weight : 0;
        reader->resting += type == OF_SAMPLES && row.cpu == 0 ? row.weight : 0;
        reader->busy += row.cpu > 0;
        reader->too_busy += cpu_in_ms > 0 && row.cpu > 1.5 * row.gap * cpu_in_ms;
    }
    return NULL;
}

/* `samply import` takes the period of any event, such as cycles, for nanoseconds. */
static void choose_cpu_event(struct reader *reader) {
    struct span unit = reader->document.cpu_unit;
    double in_millisecond = cpu_in_millisecond(unit);
    bool is_cycles = span_equal(unit, SPAN("variable CPU cycles"));
    if (!reader->busy || reader->too_busy > reader->busy / 4 || !(in_millisecond > 0 || is_cycles))
        return;
    reader->cpu_scale = is_cycles ? 1 : 1000 / in_millisecond;
    reader->cpu_event =
        collector_event(reader->collector, SPAN("cpu"), is_cycles ? "cycles" : "us");
}

static uint64_t timestamp_of(const struct reader *reader, double time) {
    return reader->has_times ? (uint64_t)roundl((time - fminl(reader->first_time, 0)) * MILLISECOND)
                             : 0;
}

static weight_t weight_from(double value) {
    return weight_of((uint64_t)value) + (uint64_t)round((value - floor(value)) * 1e6);
}

/* samply tells a reused id from its first use by a suffix, as in `123.1`. */
static bool parse_id(struct span text, int32_t *id) {
    uint64_t number;
    if (!text.size || !span_to_decimal(span_cut(&text, '.'), &number) || number > INT32_MAX)
        return false;
    *id = (int32_t)number;
    return true;
}

/* Every process of Firefox has the same name for its main thread. */
static struct task task_of(const struct reader *reader, const struct firefox_part *thread) {
    bool is_main = span_equal(thread->name, SPAN("GeckoMain")) && thread->process_name.size;
    struct task task = {.comm = is_main ? thread->process_name : thread->name,
                        .tid = -1 - (int32_t)(thread - reader->document.parts.items)};
    task.has_pid = parse_id(thread->pid, &task.pid);
    task.has_tid = parse_id(thread->tid, &task.tid);
    return task;
}

/* samply writes all but the first sample of a wait as one, at its end. This spreads them again. */
static struct error *add_wait(struct reader *reader, struct sample sample, struct row row) {
    uint64_t count = sample.count, step = (uint64_t)fmin(reader->resting / MOST_PIECES, 1e18) + 1;
    for (uint64_t done = 0; done < count;) {
        done += sample.count = MIN(step, count - done);
        sample.weight = weight_of(sample.count);
        sample.time =
            timestamp_of(reader, row.time - row.gap * ((double)(count - done) / (double)count));
        TRY(collector_add(reader->collector, &sample));
    }
    return NULL;
}

static struct error *add_weight(struct reader *reader, const struct weight_type *type,
                                struct sample sample, struct row row) {
    const struct sample_needs *needs = collector_needs(reader->collector);
    bool is_count = type == OF_SAMPLES && row.weight == floor(row.weight);
    if (needs->counts && !is_count && collector_wants_event(reader->collector, sample.event))
        return error_create(
            "the profile does not say how many samples it took; leave out --samples");
    sample.weight = weight_from(row.weight * type->scale);
    sample.count = is_count ? (uint64_t)row.weight : 0;
    if (sample.has_time && type == OF_TIME && (needs->ranges || needs->slices))
        return collector_add_interval(reader->collector, &sample,
                                      timestamp_of(reader, row.time + row.weight));
    if (sample.has_time && (needs->ranges || needs->times) && sample.count > 1 && row.cpu == 0 &&
        row.gap > 0)
        return add_wait(reader, sample, row);
    return collector_add(reader->collector, &sample);
}

static uint32_t event_of(struct reader *reader, const struct weight_type *type) {
    return collector_event(reader->collector, span_of(type->event), type->unit);
}

static struct error *add_thread(struct reader *reader, const struct firefox_part *thread) {
    const struct weight_type *type = weight_type_of(thread);
    uint32_t events[] = {event_of(reader, type), reader->cpu_event};
    collector_declare_events(
        reader->collector, &(id_list){.items = events, .count = reader->cpu_scale > 0 ? 2 : 1}, 0);
    struct sample sample = {
        .task = task_of(reader, thread), .has_task = true, .has_time = reader->has_times};
    for (uint32_t at = 0; at < sample_count(thread); at++) {
        struct row row = row_of(reader, thread, at);
        if (row.call == NO_ID)
            continue;
        const id_list *stack = call_tree_stack(&reader->tree, row.call);
        sample.stack = stack->items;
        sample.depth = (uint32_t)stack->count;
        sample.stack_key = row.call + 1;
        sample.time = timestamp_of(reader, row.time);
        sample.event = events[0];
        if (row.weight > 0)
            TRY(add_weight(reader, type, sample, row));
        sample.event = reader->cpu_event;
        sample.count = 1;
        if (row.cpu * reader->cpu_scale > 0) {
            sample.weight = weight_from(row.cpu * reader->cpu_scale);
            TRY(collector_add(reader->collector, &sample));
        }
    }
    return NULL;
}

/* Whole threads of a file that is cut off are usable if they hold their own names. */
static struct error *check_whole(const struct reader *reader) {
    const struct firefox_document *document = &reader->document;
    bool is_usable = document->parts.count && document->parts.items->is_whole;
    for (size_t i = 0; i < document->parts.count && document->gecko_version.size; i++)
        is_usable |=
            sample_count(&document->parts.items[i]) && document->parts.items[i].strings.count;
    TRY(json_report_stop(&document->stop, is_usable, reader->input));
    if (!document->gecko_version.size && !document->processed_version.size)
        return error_create("not a Firefox profile: it has no `meta.version`");
    return NULL;
}

static void add_notes(const struct reader *reader) {
    const struct input *input = reader->input;
    if (reader->stackless)
        messages_note(input->messages, "%s: left out %" PRIu64 " sample%s with no stack",
                      input->name, reader->stackless, plural(reader->stackless));
    if (reader->cpu_scale > 0 && reader->resting * 100 >= reader->all && reader->all > 0 &&
        !events_are_chosen(collector_events(reader->collector)))
        messages_note(input->messages,
                      "%s: %.0f%% of the samples are of waiting threads; --event cpu weighs by "
                      "CPU time",
                      input->name, 100 * reader->resting / reader->all);
}

static struct error *read_profile(struct reader *reader) {
    struct firefox_document *document = &reader->document;
    TRY(firefox_document_read(document, reader->input));
    TRY(check_whole(reader));
    const struct firefox_part *parts = document->parts.items;
    firefox_frames_init(&reader->frames, document, reader->collector, reader->input);
    reader->calls_per_stack = firefox_has_return_addresses(document) ? 2 : 1;
    reader->first_calls = xcalloc(document->parts.count, sizeof *reader->first_calls);
    reader->has_times = !document->time_unit.size || span_equal(document->time_unit, SPAN("ms"));
    for (size_t i = 0; i < document->parts.count; i++) {
        reader->first_calls[i] = (uint32_t)reader->tree.calls.count;
        if (i && !sample_count(&parts[i]))
            continue;
        TRY(add_stacks(reader, &parts[i]));
        TRY(survey_thread(reader, &parts[i]));
    }
    TRY(call_tree_measure(&reader->tree, MAX_FRAMES));
    for (size_t i = 0; i < document->parts.count; i++)
        if (sample_count(&parts[i]))
            event_of(reader, weight_type_of(&parts[i]));
    choose_cpu_event(reader);
    if (reader->has_times && reader->first_time < LATEST_TIME)
        collector_see_time(reader->collector, timestamp_of(reader, reader->first_time));
    for (size_t i = 0; i < document->parts.count; i++)
        if (sample_count(&parts[i]))
            TRY(add_thread(reader, &parts[i]));
    add_notes(reader);
    return NULL;
}

struct error *firefox_read(struct input *input, struct collector *collector) {
    struct reader reader = {.input = input, .collector = collector, .first_time = LATEST_TIME};
    struct error *error = read_profile(&reader);
    firefox_frames_deinit(&reader.frames);
    firefox_document_deinit(&reader.document);
    call_tree_deinit(&reader.tree);
    free(reader.first_calls);
    return error;
}

bool firefox_recognise(struct span start, bool whole) {
    (void)whole;
    return firefox_document_recognise(start);
}
