#include "collapse/readers/tracers/counted_stack.h"

#include <stdlib.h>

#include "collapse/readers/tracers/frame_text.h"

static void start(struct counted_stack *record, uint64_t line_number) {
    record->first_line = record->first_line ? record->first_line : line_number;
}

static void add_printed(struct counted_stack *record, struct span text, bool is_finished_name) {
    /* One frame past the limit is enough for the stack to be refused. */
    if (record->printed.count > MAX_FRAMES)
        return;
    bool starts_part = record->part_ended || !record->printed.count;
    *VECTOR_PUSH(record->printed) = (struct printed_frame){
        .text = names_intern(&record->texts, text),
        .is_finished_name = is_finished_name,
        .starts_part = starts_part,
    };
    record->parts += starts_part;
    record->part_ended = false;
}

void counted_stack_add_frame(struct counted_stack *record, struct span text, uint64_t line_number) {
    start(record, line_number);
    add_printed(record, text, false);
}

void counted_stack_add_mark(struct counted_stack *record, struct span mark, uint64_t line_number) {
    start(record, line_number);
    add_printed(record, mark, true);
}

void counted_stack_add_command(struct counted_stack *record, struct span comm,
                               uint64_t line_number) {
    /* It is spelled as it would be as a root. */
    struct buffer name = {0};
    buffer_add(&name, frame_text_unquote(comm));
    for (size_t i = 0; i < name.size; i++)
        if (is_blank(name.data[i]) || name.data[i] == ';')
            name.data[i] = name.data[i] == ';' ? ':' : '_';
    start(record, line_number);
    add_printed(record, name.size ? buffer_span(&name) : SPAN("[unknown]"), true);
    buffer_deinit(&name);
}

void counted_stack_end_part(struct counted_stack *record) {
    record->part_ended = true;
}

static struct span keep(struct counted_stack *record, struct span text) {
    return names_get(&record->texts, names_intern(&record->texts, text));
}

void counted_stack_add_root(struct counted_stack *record, struct span text, uint64_t line_number) {
    start(record, line_number);
    if (record->roots.count <= MAX_FRAMES)
        *VECTOR_PUSH(record->roots) = keep(record, text);
}

void counted_stack_set_task(struct counted_stack *record, const struct task *task,
                            uint64_t line_number) {
    start(record, line_number);
    record->task = *task;
    record->task.comm = keep(record, frame_text_unquote(task->comm));
    record->has_task = true;
}

static bool is_mark(const struct raw_frame *frame, struct span mark) {
    return frame->kind == RAW_TEXT && span_equal(frame->function, mark);
}

/* How many of the frames, which are leaf first, are known to be the kernel's. */
static size_t kernel_depth(const struct raw_frame *frames, size_t count) {
    while (count && !is_mark(&frames[count - 1], SPAN("-")) &&
           !frame_text_is_kernel(&frames[count - 1]))
        count--;
    return count;
}

static void mark_kernel(struct raw_frame *frames, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (frames[i].kind == RAW_CODE)
            frames[i].space = SPACE_KERNEL;
}

/* offwaketime prints the waker's stack root first, then `--`, and then the sleeper's leaf first. */
static void mark_kernel_of_one_part(struct raw_frame *frames, size_t count) {
    size_t turn = 0, first = 0;
    while (turn < count && !is_mark(&frames[turn], SPAN("--")))
        turn++;
    if (turn == count)
        turn = 0;
    while (first < turn && !kernel_depth(&frames[first], 1))
        first++;
    mark_kernel(frames + first, turn - first + kernel_depth(frames + turn, count - turn));
}

/* The scripts for SystemTap and DTrace drop arguments only from DTrace's names with a `::`. */
static bool keeps_arguments(const struct raw_frame *frame, struct span text) {
    return span_search(text, SPAN(" : ")) ||
           (span_last(frame->function) == ')' && !span_search(frame->function, SPAN("::")));
}

/* Under --as-printed, an address stays a frame's name, and so does all of a line of bpftrace's. */
static void respell(struct counted_stack *record) {
    for (size_t i = 0; i < record->frames.count; i++) {
        struct raw_frame *frame = &record->frames.items[i];
        struct span text = names_get(&record->texts, record->printed.items[i].text);
        if (record->has_whole_lines)
            *frame = raw_frame_of_text(text);
        else if (!frame->function.size)
            *frame = raw_frame_of_text(frame_text_without_offset(text));
        else if (keeps_arguments(frame, text))
            *frame = raw_frame_of_text(frame->function);
    }
}

/* Parses the lines, and returns the position of the frame that is the leaf. */
static size_t parse_frames(struct counted_stack *record) {
    size_t count = record->printed.count, second = 0;
    record->frames.count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct printed_frame *printed = &record->printed.items[i];
        struct span text = names_get(&record->texts, printed->text);
        *VECTOR_PUSH(record->frames) =
            printed->is_finished_name ? raw_frame_of_text(text) : frame_text_parse(text);
        second = printed->starts_part ? i : second;
    }
    if (!count)
        return 0;
    struct raw_frame *frames = record->frames.items;
    if (record->parts != 2) {
        mark_kernel_of_one_part(frames, count);
        return 0;
    }
    /* Of two stacks the kernel's is printed first by custom, but a key may have them either way. */
    bool swapped = kernel_depth(frames + second, count - second) && !kernel_depth(frames, second);
    mark_kernel(swapped ? frames + second : frames, swapped ? count - second : second);
    return swapped ? second : 0;
}

void counted_stack_clear(struct counted_stack *record) {
    record->has_task = record->spoiled = false;
    record->task = (struct task){0};
    record->printed.count = record->roots.count = record->parts = record->first_line = 0;
}

static struct error *add_sample(struct counted_stack *record, uint32_t event, uint64_t count) {
    size_t leaf = parse_frames(record), depth = record->frames.count;
    if (collector_needs(record->collector)->as_printed)
        respell(record);
    record->locations.count = 0;
    for (size_t i = depth; i--;)
        *VECTOR_PUSH(record->locations) = locations_add_frame(
            collector_locations(record->collector), record->frames.items[(leaf + i) % depth]);
    const char *unit = collector_events(record->collector)->list.items[event].unit;
    struct sample sample = {
        .event = event,
        .weight = weight_of(count),
        .count = unit && strcmp(unit, "samples") == 0 ? count : 0,
        .stack = record->locations.items,
        .depth = (uint32_t)depth,
        .task = record->task,
        .has_task = record->has_task,
        .roots = record->roots.items,
        .root_count = (uint32_t)record->roots.count,
    };
    record->ended++;
    return error_at_line(collector_add(record->collector, &sample), record->first_line);
}

struct error *counted_stack_end(struct counted_stack *record, uint32_t event, uint64_t count) {
    struct error *error = record->spoiled ? NULL : add_sample(record, event, count);
    counted_stack_clear(record);
    return error;
}

void counted_stack_spoil(struct counted_stack *record, uint64_t line_number, const char *cause) {
    start(record, line_number);
    if (!record->spoiled)
        damage_add(&record->damage, line_number, cause);
    record->spoiled = true;
}

void counted_stack_abandon(struct counted_stack *record) {
    if (record->first_line)
        counted_stack_spoil(record, record->first_line,
                            "a stack has no count, as if the text were cut off");
    counted_stack_clear(record);
}

static bool is_in_time(char c) {
    return is_digit(c) || c == ':';
}

static bool tells_of_loss(struct span text) {
    return (span_starts(text, SPAN("WARNING: ")) &&
            (span_search(text, SPAN("stack traces")) || span_search(text, SPAN("table full")))) ||
           (span_starts(text, SPAN("Lost ")) && span_ends(text, SPAN(" events"))) ||
           (span_starts(text, SPAN("dtrace: ")) && span_search(text, SPAN(" drop")));
}

static bool is_chatter(struct span text) {
    static const char *const prefixes[] = {
        "Attaching ",           "Attached ",       "Detaching",   "Tracing ", "Sampling at ",
        "dtrace: description ", "dtrace: script ", "dtrace: pid "};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (span_starts(text, span_of(prefixes[i])))
            return true;
    return !text.size || (span_all(text, is_in_time) && span_find(text, ':'));
}

void counted_stack_skip_line(struct counted_stack *record, struct span text, uint64_t line_number) {
    if (tells_of_loss(text))
        damage_add(&record->damage, line_number,
                   "the tracer says that it lost data, so give it more storage");
    else if (record->ended && !is_chatter(text))
        damage_add(&record->damage, line_number, "this line is part of no stack");
}

struct error *counted_stack_finish(struct counted_stack *record, struct line_reader *lines,
                                   struct error *error) {
    const struct input *input = lines->chunker.input;
    struct error *reading = line_reader_finish(lines);
    counted_stack_abandon(record);
    if (error)
        error_destroy(reading);
    else if (!reading)
        damage_report_lines(&record->damage, input->messages, input->name);
    names_deinit(&record->texts);
    free(record->printed.items);
    free(record->roots.items);
    free(record->frames.items);
    free(record->locations.items);
    return error ? error : reading;
}
