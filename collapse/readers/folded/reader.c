#include "collapse/readers/folded/reader.h"

#include <stdlib.h>

#include "lib/folded/folded_read.h"

struct reader {
    struct collector *collector;
    struct profile lines; /* Holds only the names. */
    id_list locations;    /* By name. */
    id_list stack;
    weight_t total;
};

static struct error *take_stack(void *context, const struct stack *stack) {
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
    if (stack->depth)
        frames[0] = locations_add_frame(
            locations, (struct frame){.kind = FRAME_TEXT_ROOT,
                                      .function = names_get(names, stack->frames[0])});
    struct sample sample = {
        .weight = stack->weights[AFTER], .stack = frames, .depth = stack->depth};
    reader->total += sample.weight;
    return collector_add_folded(reader->collector, &sample);
}

struct error *folded_text_read(struct input *input, struct collector *collector,
                               const struct folded_text_options *options) {
    struct header header = {0};
    struct reader reader = {.collector = collector};
    struct folded_reader text = {
        .profile = &reader.lines,
        .header = &header,
        .diff = options->no_diff ? DIFF_NEVER : DIFF_REFUSE,
        .parallelism = options->parallelism,
        .take_stack = take_stack,
        .context = &reader,
    };
    struct error *error = folded_read(&text, input);
    if (!error && text.data_lines)
        error = collector_declare_folded(collector, &header, reader.total, input->name);
    header_deinit(&header);
    profile_deinit(&reader.lines);
    free(reader.locations.items);
    free(reader.stack.items);
    return error;
}

bool folded_text_recognise(struct span start, bool whole) {
    return folded_recognise(start, whole, NULL);
}
