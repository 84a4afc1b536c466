#include "collapse/readers/dumps/goroutines.h"

#include "collapse/readers/dumps/dumped_thread.h"
#include "collapse/readers/dumps/goroutine_line.h"
#include "lib/formats/thread_dump.h"

/* Before 1.21, Go stops after this many frames, and marks that only if it hides none of them. */
enum { OLD_DEPTH_LIMIT = 100, MOST_HIDDEN_FRAMES = 8 };

struct parser {
    struct dumped_thread thread;
    struct arena label_texts;

    /* A traceback has a line for each call, and below it one for the source. */
    struct buffer call;
    uint32_t depth;  /* Without inlined calls. */
    bool is_at_root; /* The last frame is one that goroutines start in. */
    bool is_new_go;
    bool is_aside; /* The lines are of a goroutine's creators, or of the runtime's own stack. */
};

static bool starts_dump(struct span line, struct span next) {
    return goroutine_line_parse_heading(line, &(struct goroutine_heading){0}) && next.size;
}

bool goroutines_recognise(struct span start, bool whole) {
    (void)whole;
    return thread_dump_has_line(start, SPAN("goroutine "), starts_dump);
}

static void add_labels(struct parser *parser, struct span list) {
    for (struct label label; goroutine_line_cut_label(&list, &label, &parser->label_texts);)
        *VECTOR_PUSH(parser->thread.labels) = label;
}

/* No source has followed the held line. */
static void drop_call(struct parser *parser) {
    struct dumped_thread *thread = &parser->thread;
    if (goroutine_line_function(buffer_span(&parser->call)).size)
        dumped_thread_spoil(thread, BROKEN_FRAME);
    else if (parser->call.size)
        damage_add(&thread->passed_over, thread->lines.number - 1, "");
    parser->call.size = 0;
}

static struct error *end_goroutine(struct parser *parser) {
    drop_call(parser);
    bool is_at_limit = !parser->is_new_go && !parser->is_at_root &&
                       parser->depth <= OLD_DEPTH_LIMIT &&
                       parser->depth >= OLD_DEPTH_LIMIT - MOST_HIDDEN_FRAMES;
    if (is_at_limit)
        dumped_thread_add_cut(&parser->thread);
    parser->depth = 0;
    parser->is_aside = false;
    struct error *error = dumped_thread_end(&parser->thread);
    arena_deinit(&parser->label_texts);
    parser->label_texts = (struct arena){0};
    return error;
}

static void start_traceback(struct parser *parser, const struct goroutine_heading *heading) {
    /* Number 0 is the stack of a thread's scheduler. */
    parser->is_aside = !heading->id;
    if (parser->is_aside)
        return;
    /* Goroutines have no names, so their stacks get no root. */
    dumped_thread_start(&parser->thread, SPAN(""));
    parser->thread.sample = (struct sample){.weight = WEIGHT_ONE, .count = 1};
    dumped_thread_set_state(&parser->thread, heading->state,
                            !span_starts(heading->state, SPAN("runn")) &&
                                !span_starts(heading->state, SPAN("preempted")));
    add_labels(parser, heading->labels);
}

static void add_unknown(struct dumped_thread *thread) {
    dumped_thread_add_frame(thread, (struct raw_frame){.function = SPAN(""), .module = SPAN("")});
}

/* A frame of C code has no arguments, and may have an address in place of its source. */
static void add_call(struct parser *parser, struct span source) {
    struct span call = buffer_span(&parser->call), function = goroutine_line_function(call);
    struct raw_frame frame = {.function = function.size ? function : call, .module = SPAN("")};
    bool has_source = goroutine_line_parse_source(source, &frame);
    bool is_c = !function.size && span_search(source, SPAN("pc=0x"));
    frame.inlined = span_ends(call, SPAN("(...)")) && !span_search(source, SPAN(" +0x"));
    parser->depth += !frame.inlined;
    parser->is_at_root =
        span_equal(function, SPAN("main.main")) || span_equal(function, SPAN("runtime.goexit"));
    if (!call.size || !(is_c || (function.size && has_source)))
        dumped_thread_spoil(&parser->thread, BROKEN_FRAME);
    else if (span_equal(call, SPAN("non-Go function")))
        add_unknown(&parser->thread);
    else
        dumped_thread_add_frame(&parser->thread, frame);
    parser->call.size = 0;
}

static void parse_traceback_line(struct parser *parser, struct span line, bool is_indented) {
    struct dumped_thread *thread = &parser->thread;
    if (span_ends(line, SPAN("; stack unavailable"))) {
        add_unknown(thread);
        return;
    }
    /* A log that goes on after a stack may have indented lines too. */
    if (is_indented && (goroutine_line_function(buffer_span(&parser->call)).size ||
                        goroutine_line_parse_source(line, &(struct raw_frame){0}) ||
                        span_search(line, SPAN("pc=0x")))) {
        add_call(parser, line);
        if (thread->lines.unfinished && !thread->is_spoiled && !span_search(line, SPAN(" +0x")))
            dumped_thread_spoil(thread, ENDS_WITHIN_STACK);
        return;
    }
    drop_call(parser);
    if (span_starts(line, SPAN("created by ")))
        parser->is_new_go = span_search(line, SPAN(" in goroutine ")) != NULL;
    if (span_starts(line, SPAN("created by ")) || span_starts(line, SPAN("[originating from ")))
        parser->is_aside = true;
    else if (span_ends(line, SPAN(" frames elided...")))
        dumped_thread_add_cut(thread);
    else if (span_starts(line, SPAN("non-Go function at pc=")))
        add_unknown(thread);
    else if (thread->lines.unfinished && (!span_find(line, ' ') || span_find(line, '(')))
        dumped_thread_spoil(thread, ENDS_WITHIN_STACK);
    else
        buffer_add(&parser->call, line);
}

/* Whether Go prints such a line around its tracebacks. That includes the registers. */
static bool is_chatter(struct span line) {
    static const char *const prefixes[] = {"panic: ", "fatal error: ", "runtime: ",    "[signal ",
                                           "SIG",     "PC=0x",         "exit status ", "-----"};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (span_starts(line, span_of(prefixes[i])))
            return true;
    span_cut_word(&line);
    line = span_trim_start(line);
    return span_starts(line, SPAN("0x")) && span_to_hex(line, &(uint64_t){0});
}

static void parse_outside(struct parser *parser, struct span line, bool is_indented) {
    bool is_source = is_indented && span_search(line, SPAN(" +0x"));
    if (span_equal(line, SPAN("runtime stack:")))
        parser->is_aside = true;
    else if (!parser->is_aside && is_source)
        dumped_thread_spoil(&parser->thread, "this frame is part of no goroutine");
    else if (!parser->is_aside && !is_chatter(line))
        dumped_thread_pass_over(&parser->thread);
}

static struct error *parse_line(void *context, struct span text) {
    struct parser *parser = context;
    struct span line = span_trim_start(text);
    struct goroutine_heading heading;
    if (!line.size)
        return end_goroutine(parser);
    if (goroutine_line_parse_heading(line, &heading)) {
        TRY(end_goroutine(parser));
        start_traceback(parser, &heading);
    } else if (parser->thread.first_line && !parser->is_aside) {
        parse_traceback_line(parser, line, line.size < text.size);
    } else {
        parse_outside(parser, line, line.size < text.size);
    }
    return NULL;
}

struct error *goroutines_read(struct input *input, struct collector *collector) {
    struct parser parser = {
        .thread = {.collector = collector,
                   .lines.chunker.input = input,
                   .frameless_kind = "with no frames",
                   .cut_advice = "since Go 1.23, a goroutine profile with debug=0 keeps as "
                                 "many as GODEBUG=profstackdepth=N says"}};
    struct error *error = dumped_thread_parse_lines(&parser.thread, parse_line, &parser);
    buffer_deinit(&parser.call);
    arena_deinit(&parser.label_texts);
    return dumped_thread_finish(&parser.thread, error);
}
