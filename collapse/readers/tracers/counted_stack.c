#include "collapse/readers/tracers/counted_stack.h"

#include <stdlib.h>

#include "collapse/locations/space.h"

static void start(struct counted_stack *record, uint64_t line_number) {
    record->first_line = record->first_line ? record->first_line : line_number;
}

void counted_stack_add_frame(struct counted_stack *record, struct span text, uint64_t line_number) {
    start(record, line_number);
    /* One frame past the limit is enough for the stack to be refused. */
    if (text.size && record->depth++ > MAX_FRAMES)
        return;
    buffer_add(&record->lines, text);
    buffer_add_char(&record->lines, '\n');
}

static struct span keep(struct counted_stack *record, struct span text) {
    return names_get(&record->keys, names_intern(&record->keys, text));
}

void counted_stack_add_label(struct counted_stack *record, struct span text, uint64_t line_number) {
    start(record, line_number);
    *VECTOR_PUSH(record->labels) = keep(record, text);
}

void counted_stack_set_task(struct counted_stack *record, const struct task *task,
                            uint64_t line_number) {
    start(record, line_number);
    if (record->has_task)
        *VECTOR_PUSH(record->labels) = record->task.comm;
    record->task = *task;
    record->task.comm = keep(record, task->comm);
    record->has_task = true;
}

/* `ADDRESS name+OFFSET (file)`, where any part may be missing. */
static struct frame parse_frame(struct span text) {
    struct frame frame = {.module = SPAN("")};
    /* Old BCC prints Python's bytes objects. */
    if (span_last(text) == '\'' && text.size > 2 && span_eat(&text, SPAN("b'")))
        text.size--;
    struct span rest = text, word = span_cut_word(&rest);
    bool is_address = rest.size ? word.size >= 6 : span_starts(word, SPAN("0x"));
    if (is_address && span_to_hex(word, &frame.address))
        text = span_trim(rest);
    const char *file = span_search(text, SPAN(" (/"));
    if (span_last(text) == ')' && (file || (file = span_search(text, SPAN(" (["))))) {
        frame.module = span_between(file + 2, span_end(text) - 1);
        text = span_between(text.data, file);
    }
    const char *plus = span_find_last(text, '+');
    uint64_t offset;
    if (plus && plus + 1 < span_end(text) && is_digit(plus[1]) &&
        span_to_hex(span_between(plus + 1, span_end(text)), &offset))
        text = span_between(text.data, plus);
    frame.function =
        span_starts(text, SPAN("0x")) && span_to_hex(text, &frame.address) ? SPAN("") : text;
    frame.space = space_of_module(frame.module);
    return frame;
}

/* These tools do not say which space a frame is in, but a kernel stack has one of few roots. */
static bool is_kernel_entry(struct span line) {
    static const char *const prefixes[] = {"entry_SYSCALL",
                                           "entry_INT80",
                                           "do_syscall_",
                                           "system_call",
                                           "ret_from_",
                                           "asm_",
                                           "el0t_",
                                           "el1h_",
                                           "secondary_startup",
                                           "common_startup",
                                           "__primary_switched",
                                           "__secondary_switched",
                                           "0xffff",
                                           "ffff",
                                           "unix`",
                                           "genunix`",
                                           "kernel`",
                                           "mach_kernel`"};
    span_eat(&line, SPAN("b'"));
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (span_starts(line, span_of(prefixes[i])))
            return true;
    return false;
}

/* How many bytes at the start of a stack's lines are the kernel's. */
static size_t kernel_size(struct span stack) {
    size_t size = 0;
    for (struct span rest = stack; rest.size;) {
        struct span line = span_cut(&rest, '\n');
        if (span_equal(line, SPAN("--")) || is_kernel_entry(line))
            size = stack.size - rest.size;
    }
    return size;
}

static void add_stack(struct counted_stack *record, struct span stack, size_t kernel) {
    for (struct span rest = stack; rest.size;) {
        bool in_kernel = stack.size - rest.size < kernel;
        struct span line = span_cut(&rest, '\n');
        struct frame frame = parse_frame(line);
        frame.space = in_kernel ? SPACE_KERNEL : frame.space;
        /* BCC's line between the two spaces is `-` in its own folded output. */
        if (span_equal(line, SPAN("--")))
            frame = frame_of_text(SPAN("-"));
        if (line.size)
            *VECTOR_PUSH(record->frames) =
                locations_add_frame(collector_locations(record->collector), frame);
    }
}

static void clear(struct counted_stack *record) {
    record->has_task = false;
    record->lines.size = record->labels.count = record->frames.count = record->first_line =
        record->depth = 0;
}

struct error *counted_stack_end(struct counted_stack *record, uint32_t event, uint64_t count) {
    struct span upper = buffer_span(&record->lines), lower = SPAN("");
    const char *gap = span_starts(upper, SPAN("\n")) ? NULL : span_search(upper, SPAN("\n\n"));
    if (gap) {
        lower = span_between(gap + 2, span_end(upper));
        upper = span_between(upper.data, gap + 1);
    }
    /* Of two stacks the kernel's is printed first by custom, but a key may have them either way. */
    bool swapped = kernel_size(lower) && !kernel_size(upper);
    add_stack(record, swapped ? lower : upper,
              swapped      ? lower.size
              : lower.size ? upper.size
                           : kernel_size(upper));
    add_stack(record, swapped ? upper : lower, 0);
    frames_reverse(record->frames.items, record->frames.count);
    bool counts_samples = strcmp(record->collector->events.list.items[event].unit, "samples") == 0;
    struct sample sample = {
        .event = event,
        .weight = weight_of(count),
        .count = counts_samples ? count : 0,
        .stack = record->frames.items,
        .depth = (uint32_t)record->frames.count,
        .task = record->task,
        .has_task = record->has_task,
        .labels = record->labels.items,
        .label_count = record->labels.count,
    };
    uint64_t line = record->first_line;
    clear(record);
    return error_at_line(collector_add(record->collector, &sample), line);
}

void counted_stack_abandon(struct counted_stack *record) {
    if (record->first_line)
        damage_add(&record->damage, record->first_line,
                   "a stack has no count, as if the text were cut off");
    clear(record);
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
    names_deinit(&record->keys);
    buffer_deinit(&record->lines);
    free(record->labels.items);
    free(record->frames.items);
    return error ? error : reading;
}
