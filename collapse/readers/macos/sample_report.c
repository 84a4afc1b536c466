#include "collapse/readers/macos/sample_report.h"

#include <stdlib.h>

#include "lib/io/chunks.h"

/* `sample` may first tell of its progress, in a few lines. */
enum { LATEST_HEADING = 8, MARGIN = 4, INDENT = 2 };

#define HEADING SPAN("Analysis of sampling ")

struct reader {
    struct collector *collector;
    struct line_reader lines;
    struct damage damage;
    struct buffer process, thread;
    struct sample sample;
    bool has_samples;
    bool in_graph;
    bool awaits_graph;
    VECTOR(uint64_t) own; /* For the thread and each open frame, what its callees so far leave. */
    id_list stack;
};

bool sample_report_recognise(struct span start, bool whole) {
    (void)whole;
    for (int i = 0; i < LATEST_HEADING; i++) {
        struct span line = span_cut(&start, '\n');
        if (span_starts(line, HEADING) && span_search(line, SPAN(" (pid ")))
            return true;
    }
    return false;
}

/* Removes and returns the text before MARK, or all of it. */
static struct span cut_before(struct span *rest, struct span mark) {
    const char *found = span_search(*rest, mark);
    struct span piece = found ? span_between(rest->data, found) : *rest;
    *rest = span_skip(*rest, piece.size + (found ? mark.size : 0));
    return piece;
}

static bool parse_id(struct span text, int32_t *id) {
    uint64_t number;
    if (!span_to_decimal(text, &number) || number > INT32_MAX)
        return false;
    *id = (int32_t)number;
    return true;
}

/* `Thread_12`, `Thread_12: NAME`, either perhaps with `   DispatchQueue_1: QUEUE  (serial)`. */
static void start_thread(struct reader *reader, struct span text) {
    struct task *task = &reader->sample.task;
    struct span name = cut_before(&text, SPAN("   DispatchQueue_"));
    bool is_numbered = span_eat(&name, SPAN("Thread_"));
    task->has_tid = is_numbered && parse_id(span_cut(&name, ':'), &task->tid);
    name = span_trim(name);
    bool is_unnamed = !name.size || span_equal(name, SPAN("Main Thread"));
    reader->thread.size = 0;
    buffer_add(&reader->thread, is_unnamed ? buffer_span(&reader->process) : name);
    task->comm = buffer_span(&reader->thread);
}

/* `NAME  (in LIBRARY) + OFFSETS  [ADDRESSES]  FILE:LINE`, of which only the name is always there.
 */
static struct raw_frame parse_frame(struct span text) {
    struct span place = cut_before(&text, SPAN("  [0x")), name = cut_before(&place, SPAN("  (in "));
    struct span addresses = span_cut(&text, ']'), source = span_trim(text);
    struct raw_frame frame = {.function = cut_before(&name, SPAN(" (.llvm."))};
    const char *close = span_find_last(place, ')'), *colon = span_find_last(source, ':');
    if (close && !span_starts(place, SPAN("<unknown")))
        frame.module = span_between(place.data, close);
    if (span_equal(frame.function, SPAN("???")) || span_starts(frame.function, SPAN("0x")))
        frame.function = SPAN("");
    /* Several addresses may be on several lines. */
    uint64_t line;
    if (span_to_hex(addresses, &frame.address) && colon &&
        span_to_decimal(span_between(colon + 1, span_end(source)), &line) && line <= UINT32_MAX) {
        frame.file = span_between(source.data, colon);
        frame.line = (uint32_t)line;
        frame.has_line = line;
    }
    return frame;
}

static struct error *close_to(struct reader *reader, size_t depth) {
    while (reader->own.count > depth) {
        reader->sample.count = reader->own.items[--reader->own.count];
        reader->sample.weight = weight_of(reader->sample.count);
        reader->sample.stack = reader->stack.items;
        reader->sample.depth = (uint32_t)reader->own.count;
        reader->has_samples |= reader->sample.count != 0;
        if (reader->sample.count)
            TRY(collector_add(reader->collector, &reader->sample));
    }
    return NULL;
}

/* What is left of the open frames may be their callees', so it is dropped. */
static void spoil_thread(struct reader *reader, const char *cause) {
    damage_add(&reader->damage, reader->lines.number, cause);
    reader->own.count = 0;
}

static struct error *parse_node(struct reader *reader, struct span line) {
    size_t indent = 0;
    while (indent < line.size && span_find(SPAN(" +!:|"), line.data[indent]))
        indent++;
    struct span text = span_skip(line, indent);
    uint64_t count;
    if (indent < MARGIN || indent % INDENT || !span_to_decimal(span_cut(&text, ' '), &count) ||
        !text.size) {
        spoil_thread(reader, "not a line of a call graph, so its thread is cut short");
        return NULL;
    }
    size_t depth = (indent - MARGIN) / INDENT;
    if (depth > MAX_FRAMES)
        return error_create("a stack is deeper than the limit of 100,000 frames");
    if (depth > reader->own.count || (depth && reader->own.items[depth - 1] < count)) {
        spoil_thread(reader, "a frame does not fit its caller, so its thread is cut short");
        return NULL;
    }
    TRY(close_to(reader, depth));
    if (depth) {
        reader->own.items[depth - 1] -= count;
        VECTOR_RESERVE(reader->stack, depth)
        [depth - 1] =
            locations_add_frame(collector_locations(reader->collector), parse_frame(text));
    } else {
        start_thread(reader, text);
    }
    *VECTOR_PUSH(reader->own) = count;
    return NULL;
}

static void check_ended(struct reader *reader) {
    if (reader->in_graph || reader->awaits_graph)
        spoil_thread(reader, "the report is cut off before the end of its call graph");
    reader->in_graph = false;
}

/* The sums and the list of libraries after the graph say nothing new. */
static struct error *parse_line(struct reader *reader, struct span line) {
    struct task *task = &reader->sample.task;
    if (span_eat(&line, HEADING)) {
        check_ended(reader);
        reader->awaits_graph = true;
        reader->process.size = 0;
        buffer_add(&reader->process, cut_before(&line, SPAN(" (pid ")));
        task->has_pid = parse_id(span_cut(&line, ')'), &task->pid);
    } else if (span_equal(line, SPAN("Call graph:"))) {
        reader->in_graph = true;
        reader->awaits_graph = false;
    } else if (span_starts(line, SPAN("Total number in stack"))) {
        reader->in_graph = false;
        return close_to(reader, 0);
    } else if (reader->in_graph && line.size && !reader->lines.unfinished) {
        return parse_node(reader, line);
    }
    return NULL;
}

struct error *sample_report_read(struct input *input, struct collector *collector) {
    struct reader reader = {
        .collector = collector,
        .lines.chunker.input = input,
        .sample = {.event = collector_event(collector, SPAN("sample"), "samples"),
                   .has_task = true},
    };
    struct error *error = NULL;
    for (struct span line; !error && line_reader_next(&reader.lines, &line);)
        error = error_at_line(parse_line(&reader, span_trim_end(line)), reader.lines.number);
    check_ended(&reader);
    struct error *too_long = line_reader_finish(&reader.lines);
    if (error)
        error_destroy(too_long);
    else
        error = too_long;
    if (!error && reader.damage.count && !reader.has_samples)
        error = error_at_line(error_create("%s; save the report again", reader.damage.cause),
                              reader.damage.first);
    if (!error)
        damage_report_lines(&reader.damage, input->messages, input->name);
    buffer_deinit(&reader.process);
    buffer_deinit(&reader.thread);
    free(reader.own.items);
    free(reader.stack.items);
    return error;
}
