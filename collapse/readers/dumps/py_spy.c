#include "collapse/readers/dumps/py_spy.h"

#include "collapse/readers/dumps/python_frame.h"
#include "lib/formats/thread_dump.h"

/* A frame is indented by this much or by a tab, and its locals by more. */
enum { FRAME_INDENT = 4 };

struct parser {
    struct dumped_thread thread;
    int32_t pid; /* 0 if it is not known. */
};

static int32_t id_of(struct span text) {
    uint64_t id;
    return span_to_decimal(text, &id) && id <= INT32_MAX ? (int32_t)id : 0;
}

/* Takes `Thread 71 (active+gil): "name"`. Where the system's id is unknown, it has Python's in hex.
 */
static bool parse_heading(struct span line, struct task *task, struct span *state) {
    if (!span_eat(&line, SPAN("Thread ")))
        return false;
    int32_t tid = id_of(span_cut(&line, ' '));
    if (!span_eat(&line, SPAN("(")) || !span_find(line, ')'))
        return false;
    *state = span_cut(&line, ')');
    span_eat(&line, SPAN(": \""));
    span_eat_end(&line, SPAN("\""));
    *task = (struct task){.comm = line, .tid = tid, .has_tid = tid != 0};
    return span_equal(*state, SPAN("idle")) || span_equal(*state, SPAN("active")) ||
           span_equal(*state, SPAN("active+gil"));
}

static bool starts_stack(struct span line, struct span next) {
    return parse_heading(line, &(struct task){0}, &(struct span){0}) && span_last(next) == ')';
}

bool py_spy_recognise(struct span start, bool whole) {
    (void)whole;
    return thread_dump_has_line(start, SPAN("Thread "), starts_stack);
}

/* Removes ` (PLACE)` from the end. Both the function and the place may have parentheses. */
static bool cut_place(struct span *text, struct span *place) {
    if (span_last(*text) != ')')
        return false;
    size_t at = text->size - 1;
    for (size_t open = 1; open && at;) {
        at--;
        open += text->data[at] == ')';
        open -= text->data[at] == '(';
    }
    *place = span_between(text->data + at + 1, span_end(*text) - 1);
    text->size = at;
    return span_eat_end(text, SPAN(" "));
}

/* A script may have no extension. */
static bool is_python_file(struct span file, bool has_line) {
    return span_ends(file, SPAN(".py")) || span_starts(file, SPAN("<")) ||
           (has_line && !span_find(span_basename(file), '.'));
}

/* The place is `FILE:LINE`, or under --native a library. */
static void add_frame(struct dumped_thread *thread, struct span function) {
    struct span place, line = SPAN("");
    if (!cut_place(&function, &place)) {
        dumped_thread_spoil(thread, thread->lines.unfinished ? ENDS_WITHIN_STACK : BROKEN_FRAME);
        return;
    }
    const char *colon = span_find_last(place, ':');
    if (colon && id_of(span_between(colon + 1, span_end(place)))) {
        line = span_between(colon + 1, span_end(place));
        place = span_between(place.data, colon);
    }
    if (is_python_file(place, line.size > 0)) {
        python_frame_add(thread, function, place, line);
        return;
    }
    struct raw_frame frame = {.function = function,
                              .module = line.size ? SPAN("") : place,
                              .file = line.size ? place : SPAN(""),
                              .line = (uint32_t)id_of(line),
                              .has_line = line.size > 0};
    if (span_starts(function, SPAN("0x")) && span_to_hex(function, &frame.address))
        frame.function = SPAN("");
    dumped_thread_add_frame(thread, frame);
}

static struct error *parse_line(void *context, struct span text) {
    struct parser *parser = context;
    struct dumped_thread *thread = &parser->thread;
    struct span line = span_trim_start(text), state;
    size_t indent = span_starts(text, SPAN("\t")) ? FRAME_INDENT * (text.size - line.size)
                                                  : text.size - line.size;
    struct task task;
    if (!line.size)
        return dumped_thread_end(thread);
    if (parse_heading(text, &task, &state)) {
        TRY(dumped_thread_end(thread));
        dumped_thread_start(thread, task.comm);
        dumped_thread_set_state(thread, state, span_equal(state, SPAN("idle")));
        task.pid = parser->pid;
        task.has_pid = parser->pid != 0;
        thread->sample.task = task;
    } else if (span_eat(&text, SPAN("Process "))) {
        parser->pid = id_of(span_cut(&text, ':'));
        return dumped_thread_end(thread);
    } else if (!thread->first_line || !indent) {
        if (!span_starts(line, SPAN("Python v")) && !span_starts(line, SPAN("Parent Process ")))
            dumped_thread_pass_over(thread);
    } else if (indent <= FRAME_INDENT) {
        add_frame(thread, line);
    } else if (thread->lines.unfinished) {
        dumped_thread_spoil(thread, ENDS_WITHIN_STACK);
    }
    return NULL;
}

struct error *py_spy_read(struct input *input, struct collector *collector) {
    struct parser parser = {.thread = {.collector = collector,
                                       .lines.chunker.input = input,
                                       .frameless_kind = "with no Python frames"}};
    namesakes_start_stream(collector_namesakes(collector));
    return dumped_thread_finish(&parser.thread,
                                dumped_thread_parse_lines(&parser.thread, parse_line, &parser));
}
