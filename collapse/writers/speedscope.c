#include "collapse/writers/speedscope.h"

#include <stdlib.h>

#include "lib/base/sort.h"
#include "lib/formats/speedscope_schema.h"
#include "lib/profile/unit.h"
#include "lib/report/json.h"
#include "lib/stacks/shared_depths.h"

enum { BLOCK_SIZE = 256 << 10 };

struct entry {
    uint64_t thread; /* The key to sort by. */
    const struct run *run;
};

/* The runs of one thread, in order. */
struct thread {
    const struct entry *first;
    const struct entry *end;
};

struct writer {
    const struct profile *profile;
    const struct measure *measure;
    const struct unit *unit;    /* NULL if speedscope has no name for it. */
    const struct stack *stacks; /* Those of the profile, with all their frames. */
    struct shared_depths shared;
    struct buffer event;
    struct output *output;
    struct json_writer json;
    struct buffer digits;
    uint32_t *positions; /* By name: its position among the file's frames. */
};

static void add_text(struct writer *writer, const char *key, struct span text) {
    json_add_key(&writer->json, key);
    json_add_string(&writer->json, text);
}

/* KEY is NULL within an array, here and below. */
static void add_digits(struct writer *writer, const char *key) {
    if (key)
        json_add_key(&writer->json, key);
    json_add_digits(&writer->json, buffer_span(&writer->digits));
    writer->digits.size = 0;
    if (writer->output->buffer.size >= BLOCK_SIZE)
        output_flush(writer->output);
}

static void add_weight(struct writer *writer, const char *key, weight_t weight) {
    weight_format(&writer->digits, weight);
    add_digits(writer, key);
}

static void add_position(struct writer *writer, const char *key, uint64_t position) {
    buffer_add_number(&writer->digits, position);
    add_digits(writer, key);
}

static void open_array(struct writer *writer, const char *key) {
    json_add_key(&writer->json, key);
    json_open_array(&writer->json);
}

static const struct stack *stack_of(const struct writer *writer, const struct entry *entry) {
    return &writer->stacks[entry->run->stack];
}

/* Only the names that stacks use, in the order of their bytes, which no count of threads changes.
 */
static void add_frames(struct writer *writer) {
    const struct profile *profile = writer->profile;
    for (size_t i = 0; i < profile->stacks.count; i++)
        for (uint32_t at = writer->stacks[i].shared; at < writer->stacks[i].depth; at++)
            writer->positions[writer->stacks[i].frames[at]] = NO_ID;
    json_add_key(&writer->json, "shared");
    json_open_object(&writer->json);
    open_array(writer, "frames");
    uint32_t *sorted = names_sorted(&profile->frames.keys);
    for (uint32_t i = 0, count = 0; i < frame_count(&profile->frames); i++) {
        if (writer->positions[sorted[i]] != NO_ID)
            continue;
        writer->positions[sorted[i]] = count++;
        json_open_object(&writer->json);
        add_text(writer, "name", profile_frame(profile, sorted[i])->text);
        json_close_object(&writer->json);
    }
    free(sorted);
    json_close_array(&writer->json);
    json_close_object(&writer->json);
}

/* This and add_events return the value at which the thread ends. */
static weight_t add_samples(struct writer *writer, struct thread thread) {
    weight_t total = 0;
    open_array(writer, "samples");
    for (const struct entry *entry = thread.first; entry < thread.end; entry++) {
        const struct stack *stack = stack_of(writer, entry);
        json_open_array(&writer->json);
        for (uint32_t at = 0; at < stack->depth; at++)
            add_position(writer, NULL, writer->positions[stack->frames[at]]);
        json_close_array(&writer->json);
    }
    json_close_array(&writer->json);
    open_array(writer, "weights");
    for (const struct entry *entry = thread.first; entry < thread.end; entry++) {
        add_weight(writer, NULL, entry->run->value.weight);
        total += entry->run->value.weight;
    }
    json_close_array(&writer->json);
    return total;
}

static void add_event(struct writer *writer, struct span type, uint32_t name, weight_t at) {
    json_open_object(&writer->json);
    add_text(writer, "type", type);
    add_position(writer, "frame", writer->positions[name]);
    add_weight(writer, "at", at);
    json_close_object(&writer->json);
}

static void change_stack(struct writer *writer, const struct stack *from, const struct stack *to,
                         weight_t at) {
    uint32_t shared = shared_depths_find(&writer->shared, from, to);
    for (uint32_t depth = from->depth; depth > shared; depth--)
        add_event(writer, SPAN("C"), from->frames[depth - 1], at);
    for (uint32_t depth = shared; depth < to->depth; depth++)
        add_event(writer, SPAN("O"), to->frames[depth], at);
}

/*
 * Each run lasts as long as it weighs. Samples come a little early or late, so one that is less
 * than its own length from the end of the last follows that directly, and frames are not torn
 * apart.
 */
static weight_t add_events(struct writer *writer, struct thread thread) {
    static const struct stack none = {0};
    const struct stack *open = &none;
    weight_t now = 0;
    open_array(writer, "events");
    for (const struct entry *entry = thread.first; entry < thread.end; entry++) {
        weight_t start = weight_of(entry->run->time) / writer->unit->nanoseconds;
        weight_t length = entry->run->value.weight;
        if (!length)
            continue;
        if (start > now && (open == &none || start - now >= length)) {
            change_stack(writer, open, &none, now);
            open = &none;
            now = start;
        }
        change_stack(writer, open, stack_of(writer, entry), now);
        open = stack_of(writer, entry);
        now += length;
    }
    change_stack(writer, open, &none, now);
    json_close_array(&writer->json);
    return now;
}

/* The root that all of a thread's stacks have, or else the event. */
static struct span name_of(const struct writer *writer, struct thread thread) {
    bool has_one_root = thread.first < thread.end;
    for (const struct entry *entry = thread.first; entry < thread.end && has_one_root; entry++)
        has_one_root =
            stack_of(writer, entry)->frames[0] == stack_of(writer, thread.first)->frames[0];
    if (has_one_root)
        return profile_frame(writer->profile, stack_of(writer, thread.first)->frames[0])->text;
    return buffer_span(&writer->event);
}

static void add_thread(struct writer *writer, struct thread thread) {
    bool is_evented =
        writer->profile->runs.options.keep_time && unit_nanoseconds(writer->measure->unit);
    json_open_object(&writer->json);
    add_text(writer, "type", is_evented ? SPAN("evented") : SPAN("sampled"));
    add_text(writer, "name", name_of(writer, thread));
    add_text(writer, "unit", span_of(writer->unit ? writer->unit->long_name : "none"));
    add_weight(writer, "startValue", 0);
    weight_t end = is_evented ? add_events(writer, thread) : add_samples(writer, thread);
    add_weight(writer, "endValue", end);
    json_close_object(&writer->json);
}

/* speedscope needs at least one profile, and opens at the heaviest. */
static void add_threads(struct writer *writer, const struct entry *entries, size_t count) {
    struct thread thread = {.first = entries, .end = entries};
    weight_t most = 0;
    size_t position = 0, heaviest = 0;
    open_array(writer, "profiles");
    do {
        weight_t weight = 0;
        for (; thread.end < entries + count && thread.end->thread == thread.first->thread;
             thread.end++)
            weight += thread.end->run->value.weight;
        add_thread(writer, thread);
        heaviest = weight > most ? position : heaviest;
        most = MAX(most, weight);
        position++;
        thread.first = thread.end;
    } while (thread.first < entries + count);
    json_close_array(&writer->json);
    add_position(writer, "activeProfileIndex", heaviest);
}

void speedscope_write(struct profile *profile, struct output *output) {
    const struct measure *measure = profile_measure(profile, MAIN_COLUMN);
    struct arena stacks = {0};
    struct writer writer = {
        .profile = profile,
        .measure = measure,
        .unit = unit_named(measure->unit),
        .stacks = stack_list_expand(&profile->stacks, &stacks),
        .output = output,
        .positions = xcalloc(frame_count(&profile->frames), sizeof *writer.positions),
    };
    event_format(&writer.event, span_of(measure->event ? measure->event : "profile"));
    if (profile->runs.options.keep_time)
        runs_sort(&profile->runs);
    struct entry *entries = xcalloc(profile->runs.count, sizeof *entries);
    for (size_t i = 0; i < profile->runs.count; i++)
        entries[i] =
            (struct entry){.thread = profile->runs.items[i].thread, .run = &profile->runs.items[i]};
    sort_by_key(entries, profile->runs.count, sizeof *entries);

    json_init(&writer.json, &output->buffer);
    json_open_object(&writer.json);
    add_text(&writer, "$schema", SPAN(SPEEDSCOPE_SCHEMA));
    add_text(&writer, "exporter", SPAN(SPEEDSCOPE_EXPORTER));
    if (measure_has_waits(measure))
        add_text(&writer, "name", span_of(measure->event));
    add_frames(&writer);
    add_threads(&writer, entries, profile->runs.count);
    json_close_object(&writer.json);
    buffer_add_char(&output->buffer, '\n');
    json_deinit(&writer.json);
    buffer_deinit(&writer.digits);
    shared_depths_deinit(&writer.shared);
    free(writer.positions);
    free(entries);
    buffer_deinit(&writer.event);
    arena_deinit(&stacks);
}
