#include "collapse/readers/folded/reader.h"

#include <stdlib.h>

#include "lib/folded/folded_read.h"

struct reader {
    struct collector *collector;
    struct header header;
    struct profile lines; /* Holds only the names. */
    id_list locations;    /* By name. */
    id_list stack;
    weight_t total;

    /* Most lines have the root of the line before. */
    uint32_t root_name;
    uint32_t root; /* Its location. */
    struct task task;
};

/* A wait lasts for as long as it weighs, unless several were merged into a slice. */
static bool is_wait(const struct reader *reader, const struct stack *stack) {
    if (reader->header.slice || stack->weights[AFTER] % WEIGHT_ONE)
        return false;
    uint32_t mark =
        header_is_wall(&reader->header) ? names_find(&reader->lines.names, OFF_CPU_FRAME) : NO_ID;
    for (uint32_t at = 0; mark != NO_ID && at < stack->depth; at++)
        if (stack->frames[at] == mark)
            return true;
    return header_is_off_cpu(&reader->header);
}

static struct error *add_timed(struct reader *reader, const struct stack *stack,
                               struct sample *sample, uint64_t time) {
    const struct header *header = &reader->header;
    uint64_t origin =
        collector_see_text_start(reader->collector, header->has_start ? header->start : 0);
    weight_t end = (weight_t)origin + time + sample->weight / WEIGHT_ONE * MICROSECOND;
    sample->time = origin + time;
    sample->has_time = true;
    /* Without an id, a flame chart goes by the root. A negative number is no real thread's. */
    if (!sample->task.has_tid)
        sample->task.tid = -1 - (int32_t)reader->root_name;
    if (end > UINT64_MAX || !is_wait(reader, stack))
        return collector_add(reader->collector, sample);
    return collector_add_interval(reader->collector, sample, (uint64_t)end);
}

static void change_root(struct reader *reader, uint32_t name) {
    struct frame frame = {.kind = FRAME_TEXT_ROOT,
                          .function = names_get(&reader->lines.names, name)};
    reader->root_name = name;
    reader->root = locations_add_frame(collector_locations(reader->collector), frame);
    reader->task = task_of_root(frame.function);
}

static struct error *take_stack(void *context, const struct stack *stack, const uint64_t *time) {
    struct reader *reader = context;
    struct locations *locations = collector_locations(reader->collector);
    const struct names *names = &reader->lines.names;
    while (reader->locations.count < names_count(names)) {
        struct frame frame = frame_of_text(names_get(names, (uint32_t)reader->locations.count));
        *VECTOR_PUSH(reader->locations) = locations_add_frame(locations, frame);
    }
    uint32_t *frames = VECTOR_RESERVE(reader->stack, stack->depth);
    for (uint32_t at = 1; at < stack->depth; at++)
        frames[at] = reader->locations.items[stack->frames[at]];
    if (stack->depth && stack->frames[0] != reader->root_name)
        change_root(reader, stack->frames[0]);
    if (stack->depth)
        frames[0] = reader->root;
    struct sample sample = {.event = EVENT_OF_FOLDED_TEXT,
                            .weight = stack->weights[AFTER],
                            .stack = frames,
                            .depth = stack->depth};
    if (stack->depth)
        sample.task = reader->task;
    reader->total += sample.weight;
    return time ? add_timed(reader, stack, &sample, *time)
                : collector_add(reader->collector, &sample);
}

struct error *folded_text_read(struct input *input, struct collector *collector,
                               const struct folded_text_options *options) {
    struct reader reader = {.collector = collector, .root_name = NO_ID};
    struct folded_reader text = {
        .profile = &reader.lines,
        .header = &reader.header,
        .diff = options->no_diff ? DIFF_NEVER : DIFF_REFUSE,
        .parallelism = options->parallelism,
        .take_stack = take_stack,
        .context = &reader,
    };
    struct error *error = folded_read(&text, input);
    if (!error && text.data_lines)
        error = collector_declare_folded(collector, &reader.header, reader.total, input->name);
    header_deinit(&reader.header);
    profile_deinit(&reader.lines);
    free(reader.locations.items);
    free(reader.stack.items);
    return error;
}

bool folded_text_recognise(struct span start, bool whole) {
    return folded_recognise(start, whole, NULL);
}
