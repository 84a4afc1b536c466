#include "collapse/readers/dumps/faulthandler.h"

#include "collapse/readers/dumps/python_frame.h"
#include "lib/base/utf8.h"
#include "lib/formats/thread_dump.h"

#define HEADING_END SPAN(" (most recent call first):")

/* Python stops here, and since 3.13 it prints no mark. */
enum { DEPTH_LIMIT = 100, LAST_CHARACTER = 0x10FFFF };

struct parser {
    struct dumped_thread thread;
    struct buffer function, file;
    bool is_at_root; /* The last frame is one that threads start in. */
};

/* Takes `Thread 0x7f00 [name] (most recent call first):`. Only Python 3.14 and later have the name.
 */
static bool parse_heading(struct span line, struct span *name) {
    *name = SPAN("");
    if (!span_eat_end(&line, HEADING_END))
        return false;
    /* A dump starts wherever the output stood, as after the dots of pytest. */
    if (span_ends(line, SPAN("Stack")))
        return true;
    if (!span_search(line, SPAN("Thread 0x")) && !span_search(line, SPAN("Current thread 0x")))
        return false;
    line = span_between(span_search(line, SPAN("hread 0x")), span_end(line));
    span_cut(&line, '[');
    if (span_eat_end(&line, SPAN("]")))
        *name = line;
    return true;
}

static bool starts_stack(struct span line, struct span next) {
    return parse_heading(line, &(struct span){0}) && span_starts(next, SPAN(" "));
}

bool faulthandler_recognise(struct span start, bool whole) {
    (void)whole;
    return thread_dump_has_line(start, HEADING_END, starts_stack);
}

/* All but ASCII is printed as `\xe4`, `\u4e2d` or `\U0001f600`. A backslash is printed as it is. */
static struct span unescape(struct span text, struct buffer *out) {
    if (!span_find(text, '\\') || span_search(text, SPAN(":\\")))
        return text;
    out->size = 0;
    while (text.size) {
        size_t digits = span_starts(text, SPAN("\\x"))   ? 2
                        : span_starts(text, SPAN("\\u")) ? 4
                        : span_starts(text, SPAN("\\U")) ? 8
                                                         : 0;
        uint64_t character;
        bool is_escape = digits && text.size >= 2 + digits &&
                         span_to_hex((struct span){text.data + 2, digits}, &character) &&
                         character > '~' && character <= LAST_CHARACTER;
        if (is_escape)
            utf8_add(out, (uint32_t)character);
        else
            buffer_add_char(out, text.data[0]);
        text = span_skip(text, is_escape ? 2 + digits : 1);
    }
    return buffer_span(out);
}

/* TEXT is `"app.py", line 12 in parse`. A traceback, which runs the other way, has a comma more. */
static void add_frame(struct parser *parser, struct span text) {
    struct dumped_thread *thread = &parser->thread;
    const char *comma = span_search(text, SPAN(", line "));
    struct span rest = comma ? span_between(comma + strlen(", line "), span_end(text)) : SPAN("");
    struct span line = span_cut(&rest, ' ');
    if (span_last(line) == ',') {
        dumped_thread_pass_over(thread);
    } else if (!comma || !span_eat(&rest, SPAN("in ")) || thread->lines.unfinished) {
        dumped_thread_spoil(thread, thread->lines.unfinished ? ENDS_WITHIN_STACK : BROKEN_FRAME);
    } else if (dumped_thread_takes_frame(thread)) {
        struct span file = span_between(text.data, comma);
        span_eat(&file, SPAN("\""));
        span_eat_end(&file, SPAN("\""));
        parser->is_at_root =
            span_equal(rest, SPAN("_bootstrap")) || span_equal(rest, SPAN("_run_module_as_main"));
        python_frame_add(thread, unescape(rest, &parser->function), unescape(file, &parser->file),
                         line);
    }
}

static struct error *end_thread(struct parser *parser) {
    if (parser->thread.stack.count == DEPTH_LIMIT && !parser->is_at_root)
        dumped_thread_add_cut(&parser->thread);
    return dumped_thread_end(&parser->thread);
}

static bool is_chatter(struct span line) {
    static const char *const prefixes[] = {
        "Timeout (",           "Fatal Python error: ",      "Python runtime state: ",
        "Extension modules: ", "Current thread's C stack ", "Binary file ",
        "Garbage-collecting",  "<no Python frame>",         "<tstate is freed>"};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (span_starts(line, span_of(prefixes[i])))
            return true;
    return false;
}

static struct error *parse_line(void *context, struct span text) {
    struct parser *parser = context;
    struct dumped_thread *thread = &parser->thread;
    struct span line = span_trim_start(text), name;
    bool is_indented = line.size < text.size;
    if (!line.size)
        return end_thread(parser);
    if (parse_heading(line, &name)) {
        TRY(end_thread(parser));
        dumped_thread_start(thread, name);
    } else if (is_indented && span_eat(&line, SPAN("File "))) {
        add_frame(parser, line);
    } else if (thread->first_line && is_indented &&
               (span_equal(line, SPAN("...")) || span_starts(line, SPAN("<truncated ")))) {
        dumped_thread_add_cut(thread);
    } else if (!thread->first_line && span_equal(text, SPAN("..."))) {
        dumped_thread_spoil(thread, "faulthandler stops at 100 threads, so some are missing");
    } else if (thread->first_line && is_indented && thread->lines.unfinished) {
        dumped_thread_spoil(thread, ENDS_WITHIN_STACK);
    } else if (!is_chatter(line)) {
        dumped_thread_pass_over(thread);
    }
    return NULL;
}

struct error *faulthandler_read(struct input *input, struct collector *collector) {
    struct parser parser = {
        .thread = {.collector = collector,
                   .lines.chunker.input = input,
                   .frameless_kind = "with no Python frames",
                   .cut_advice = "faulthandler prints 100, and `py-spy dump` all"}};
    namesakes_start_stream(collector_namesakes(collector));
    struct error *error = dumped_thread_parse_lines(&parser.thread, parse_line, &parser);
    buffer_deinit(&parser.function);
    buffer_deinit(&parser.file);
    return dumped_thread_finish(&parser.thread, error);
}
