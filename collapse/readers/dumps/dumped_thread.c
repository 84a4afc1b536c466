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

void dumped_thread_add_cut(struct dumped_thread *thread) {
    if (!thread->is_cut && thread->stack.count)
        dumped_thread_add_frame(thread, raw_frame_of_text(SPAN("[cut off]")));
    thread->is_cut = true;
}

void dumped_thread_set_state(struct dumped_thread *thread, struct span state, bool is_waiting) {
    thread->state.size = 0;
    buffer_add(&thread->state, state);
    thread->is_waiting |= is_waiting;
}

void dumped_thread_spoil(struct dumped_thread *thread, const char *cause) {
    damage_add(&thread->damage, thread->lines.number, cause);
    thread->is_spoiled = thread->first_line != 0;
}

void dumped_thread_pass_over(struct dumped_thread *thread) {
    damage_add(&thread->passed_over, thread->lines.number, "");
}

bool dumped_thread_takes_frame(struct dumped_thread *thread) {
    if (!thread->first_line)
        dumped_thread_spoil(thread, "this frame is part of no thread");
    return thread->first_line != 0;
}

static void label_sample(struct dumped_thread *thread) {
    if (thread->state.size) {
        *VECTOR_PUSH(thread->labels) =
            (struct label){.key = SPAN("state"), .value = buffer_span(&thread->state)};
        *VECTOR_PUSH(thread->labels) =
            (struct label){.key = SPAN("activity"),
                           .value = thread->is_waiting ? SPAN("waiting") : SPAN("running")};
    }
    thread->sample.labels = thread->labels.items;
    thread->sample.label_count = (uint32_t)thread->labels.count;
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
    label_sample(thread);
    thread->kept += sample->count;
    thread->waiting += thread->is_waiting ? sample->count : 0;
    thread->cut += thread->is_cut ? sample->count : 0;
    if (time_sorter_is_needed(collector_needs(thread->collector))) {
        time_sorter_add(&thread->sorter,
                        &(struct sorted_sample){.sample = *sample, .line = thread->first_line});
        return NULL;
    }
    return error_at_line(collector_add(thread->collector, sample), thread->first_line);
}

struct error *dumped_thread_end(struct dumped_thread *thread) {
    struct error *error = dumped_thread_is_sample(thread) ? add_sample(thread) : NULL;
    thread->frameless += thread->first_line && !thread->is_spoiled && !thread->stack.count;
    thread->stack.count = thread->state.size = thread->labels.count = thread->first_line = 0;
    thread->is_spoiled = thread->is_waiting = thread->is_cut = false;
    return error;
}

struct error *dumped_thread_parse_lines(struct dumped_thread *thread, dump_line_parser *parse,
                                        void *parser) {
    for (struct span line; line_reader_next(&thread->lines, &line);) {
        /* The indent of a frame that is cut off must not pass for the blank line after a stack. */
        if (thread->lines.unfinished && thread->first_line && !span_trim(line).size)
            dumped_thread_spoil(thread, ENDS_WITHIN_STACK);
        TRY(parse(parser, span_trim_end(line)));
    }
    if (thread->first_line && !thread->is_spoiled && !thread->stack.count)
        dumped_thread_spoil(thread, "the text ends before a thread's stack");
    return parse(parser, SPAN(""));
}

static void note_waiting(const struct dumped_thread *thread, const struct input *input) {
    const string_list *labels = collector_needs(thread->collector)->given_labels;
    bool are_left_out = labels->count == 1 && strcmp(labels->items[0], "activity=running") == 0;
    if (thread->waiting && (are_left_out || !labels->count))
        messages_note(input->messages,
                      "%s: %" PRIu64 " of %" PRIu64 " samples are of waiting threads%s",
                      input->name, thread->waiting, thread->kept,
                      are_left_out ? ", and are left out"
                                   : "; --label activity=running leaves them out, and --label "
                                     "state splits them");
}

static void report(const struct dumped_thread *thread, const struct input *input) {
    note_waiting(thread, input);
    if (thread->frameless && thread->frameless_kind)
        messages_note(input->messages, "%s: left out %" PRIu64 " thread%s %s", input->name,
                      thread->frameless, plural(thread->frameless), thread->frameless_kind);
    if (thread->cut)
        messages_doubt(input->messages, input->name, (struct doubt){DOUBT_OTHER},
                       "%" PRIu64 " of %" PRIu64 " stacks lack frames, shown as [cut off]; %s",
                       thread->cut, thread->kept, thread->cut_advice);
}

struct error *dumped_thread_finish(struct dumped_thread *thread, struct error *error) {
    const struct input *input = thread->lines.chunker.input;
    const struct damage *others = &thread->passed_over;
    struct error *reading = line_reader_finish(&thread->lines);
    for (struct sorted_sample held; !error && time_sorter_next(&thread->sorter, &held);)
        error = error_at_line(collector_add(thread->collector, &held.sample), held.line);
    time_sorter_deinit(&thread->sorter);
    buffer_deinit(&thread->name);
    buffer_deinit(&thread->state);
    free(thread->labels.items);
    free(thread->stack.items);
    if (error)
        error_destroy(reading);
    if (error || reading)
        return error ? error : reading;
    if (thread->damage.count > thread->lines.number / 2)
        return error_at_line(
            error_create("%s; most lines are bad, so take the dumps again", thread->damage.cause),
            thread->damage.first);
    report(thread, input);
    if (others->count)
        messages_note(input->messages,
                      "%s: passed over %" PRIu64 " line%s of other text, from line %" PRIu64,
                      input->name, others->count, plural(others->count), others->first);
    damage_report_lines(&thread->damage, input->messages, input->name);
    return NULL;
}
