#include "collapse/readers/dumps/dumped_thread.h"

#include <inttypes.h>
#include <stdlib.h>

void dumped_thread_start(struct dumped_thread *thread, struct span name) {
    thread->name.size = 0;
    buffer_add(&thread->name, name);
    thread->sample = (struct sample){.weight = weight_of(1), .count = 1, .has_task = true};
    thread->first_line = thread->lines.number;
}

void dumped_thread_add_frame(struct dumped_thread *thread, struct raw_frame frame) {
    /* One frame past the limit is enough for the stack to be refused. */
    if (thread->stack.count > MAX_FRAMES)
        return;
    *VECTOR_PUSH(thread->stack) =
        locations_add_frame(collector_locations(thread->collector), frame);
}

void dumped_thread_spoil(struct dumped_thread *thread, const char *cause) {
    damage_add(&thread->damage, thread->lines.number, cause);
    thread->is_spoiled = thread->first_line != 0;
}

void dumped_thread_pass_over(struct dumped_thread *thread) {
    damage_add(&thread->passed_over, thread->lines.number, "");
}

static struct error *add_sample(struct dumped_thread *thread) {
    uint32_t *stack = thread->stack.items;
    for (size_t low = 0, high = thread->stack.count - 1; low < high; low++, high--) {
        uint32_t inner = stack[low];
        stack[low] = stack[high];
        stack[high] = inner;
    }
    struct sample *sample = &thread->sample;
    if (!thread->kept)
        thread->event = collector_event(thread->collector, SPAN("threads"), "samples");
    sample->event = thread->event;
    sample->task.comm = buffer_span(&thread->name);
    sample->stack = stack;
    sample->depth = (uint32_t)thread->stack.count;
    thread->kept++;
    if (time_sorter_is_needed(collector_needs(thread->collector))) {
        time_sorter_add(&thread->sorter,
                        &(struct sorted_sample){.sample = *sample, .line = thread->first_line});
        return NULL;
    }
    return error_at_line(collector_add(thread->collector, sample), thread->first_line);
}

struct error *dumped_thread_end(struct dumped_thread *thread) {
    struct error *error = dumped_thread_is_sample(thread) ? add_sample(thread) : NULL;
    thread->stack.count = thread->first_line = 0;
    thread->is_spoiled = false;
    return error;
}

struct error *dumped_thread_finish(struct dumped_thread *thread, struct error *error) {
    const struct input *input = thread->lines.chunker.input;
    const struct damage *others = &thread->passed_over;
    struct error *reading = line_reader_finish(&thread->lines);
    for (struct sorted_sample held; !error && time_sorter_next(&thread->sorter, &held);)
        error = error_at_line(collector_add(thread->collector, &held.sample), held.line);
    time_sorter_deinit(&thread->sorter);
    buffer_deinit(&thread->name);
    free(thread->stack.items);
    if (error)
        error_destroy(reading);
    if (error || reading)
        return error ? error : reading;
    if (thread->damage.count > thread->lines.number / 2)
        return error_at_line(
            error_create("%s; most lines are bad, so take the dumps again", thread->damage.cause),
            thread->damage.first);
    if (others->count)
        messages_note(input->messages,
                      "%s: passed over %" PRIu64 " line%s of other text, from line %" PRIu64,
                      input->name, others->count, plural(others->count), others->first);
    damage_report_lines(&thread->damage, input->messages, input->name);
    return NULL;
}
