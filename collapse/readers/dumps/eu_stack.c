#include "collapse/readers/dumps/eu_stack.h"

#include <stdlib.h>

#include "collapse/readers/dumps/dumped_thread.h"
#include "collapse/readers/dumps/gdb_line.h"
#include "lib/formats/thread_dump.h"

/* The default of -n. Only standard error tells that it was reached. */
enum { DEPTH_LIMIT = 256 };

struct parser {
    struct dumped_thread thread;
    int32_t pid;                /* 0 if it is not known. */
    bool is_in_map;             /* The list of modules that -l prints. */
    VECTOR(uint64_t) addresses; /* Of the open stack's frames. */
};

static bool parse_id(struct span text, int32_t *id) {
    uint64_t number;
    if (!span_to_decimal(text, &number) || number > INT32_MAX)
        return false;
    *id = (int32_t)number;
    return true;
}

static bool parse_heading(struct span line, int32_t *tid) {
    return span_eat(&line, SPAN("TID ")) && span_eat_end(&line, SPAN(":")) && parse_id(line, tid);
}

static bool starts_stack(struct span line, struct span next) {
    return parse_heading(line, &(int32_t){0}) && span_starts(next, SPAN("#0"));
}

bool eu_stack_recognise(struct span start, bool whole) {
    (void)whole;
    return thread_dump_has_line(start, SPAN("TID "), starts_stack);
}

static struct raw_frame frame_at_depth(const struct dumped_thread *thread, size_t depth) {
    return raw_frames_get(&collector_locations(thread->collector)->frames,
                          frame_of_location(thread->stack.items[depth]));
}

static void replace_frame(struct dumped_thread *thread, size_t depth, struct raw_frame frame) {
    thread->stack.items[depth] = locations_add_frame(collector_locations(thread->collector), frame);
}

/* Under -i, the frames of one address end in the function that the others are inlined in. */
static void mark_inlined(struct parser *parser) {
    struct dumped_thread *thread = &parser->thread;
    struct span holder = SPAN("");
    for (size_t depth = parser->addresses.count; depth--;) {
        struct raw_frame frame = frame_at_depth(thread, depth);
        if (depth + 1 == parser->addresses.count ||
            parser->addresses.items[depth] != parser->addresses.items[depth + 1])
            holder = frame.function;
        frame.inlined = !span_equal(frame.function, holder);
        if (frame.inlined)
            replace_frame(thread, depth, frame);
    }
}

static struct error *end_thread(struct parser *parser) {
    mark_inlined(parser);
    if (parser->addresses.count == DEPTH_LIMIT)
        dumped_thread_add_cut(&parser->thread);
    parser->addresses.count = 0;
    return dumped_thread_end(&parser->thread);
}

/* TEXT is `0x7f00 - 1 parse - /bin/app`, of which all but the address may be missing. */
static void add_frame(struct parser *parser, uint64_t number, struct span text) {
    struct dumped_thread *thread = &parser->thread;
    struct raw_frame frame = {.module = SPAN("")};
    struct span rest = text, address = span_cut(&rest, ' ');
    if (thread->is_spoiled || thread->stack.count > MAX_FRAMES)
        return;
    if (number != thread->stack.count || !span_to_hex(address, &frame.address)) {
        dumped_thread_spoil(thread, "frames are missing before this one, so its stack is left out");
        return;
    }
    text = span_skip(text, address.size);
    if (span_equal(text, SPAN(" - 1")) || span_starts(text, SPAN(" - 1 ")))
        span_eat(&text, SPAN(" - 1"));
    const char *dash = span_search(text, SPAN(" - "));
    if (dash)
        frame.module = span_between(dash + strlen(" - "), span_end(text));
    if (span_starts(frame.module, SPAN("[vdso")))
        frame.module = SPAN("[vdso]");
    frame.function = span_trim(dash ? span_between(text.data, dash) : text);
    *VECTOR_PUSH(parser->addresses) = frame.address;
    dumped_thread_add_frame(thread, frame);
}

static bool cut_last_number(struct span *text, uint64_t *number) {
    const char *colon = span_find_last(*text, ':');
    if (!colon || !span_to_decimal(span_between(colon + 1, span_end(*text)), number))
        return false;
    *text = span_between(text->data, colon);
    return true;
}

/* TEXT is `FILE:LINE:COLUMN` or less, or the build id that -b prints. */
static void add_source(struct parser *parser, struct span text) {
    uint64_t line;
    if (!parser->addresses.count || !cut_last_number(&text, &line))
        return;
    cut_last_number(&text, &line);
    struct raw_frame frame = frame_at_depth(&parser->thread, parser->addresses.count - 1);
    frame.file = text;
    frame.line = (uint32_t)line;
    frame.has_line = line <= UINT32_MAX;
    replace_frame(&parser->thread, parser->addresses.count - 1, frame);
}

/* Whether eu-stack says in the line that it did not reach the root of this thread. */
static bool tells_of_cut(struct span line, int32_t tid) {
    const char *word = span_search(line, SPAN(" tid "));
    if (!word || !span_search(span_between(line.data, word), SPAN("stack:")))
        return false;
    struct span rest = span_between(word + strlen(" tid "), span_end(line));
    struct span id = span_cut_word(&rest);
    int32_t told;
    return parse_id(span_cut(&id, ':'), &told) && told == tid;
}

static struct error *parse_line(void *context, struct span line) {
    struct parser *parser = context;
    struct dumped_thread *thread = &parser->thread;
    int32_t tid;
    uint64_t number;
    if (!line.size)
        return end_thread(parser);
    if (thread->lines.unfinished && thread->first_line &&
        (line.data[0] == '#' || is_blank(line.data[0]))) {
        dumped_thread_spoil(thread, ENDS_WITHIN_STACK);
    } else if (parse_heading(line, &tid)) {
        TRY(end_thread(parser));
        dumped_thread_start(thread, SPAN(""));
        thread->sample.task = (struct task){
            .pid = parser->pid, .tid = tid, .has_pid = parser->pid != 0, .has_tid = true};
        parser->is_in_map = false;
    } else if (span_eat(&line, SPAN("PID "))) {
        parser->is_in_map = span_ends(line, SPAN(" module memory map"));
        parser->pid = 0;
        parse_id(span_cut(&line, ' '), &parser->pid);
        return end_thread(parser);
    } else if (gdb_line_cut_number(&line, &number)) {
        if (dumped_thread_takes_frame(thread))
            add_frame(parser, number, line);
    } else if (thread->first_line && is_blank(line.data[0])) {
        add_source(parser, span_trim_start(line));
    } else if (thread->first_line && tells_of_cut(line, thread->sample.task.tid)) {
        dumped_thread_add_cut(thread);
    } else if (!parser->is_in_map) {
        dumped_thread_pass_over(thread);
    }
    return NULL;
}

struct error *eu_stack_read(struct input *input, struct collector *collector) {
    struct parser parser = {.thread = {.collector = collector,
                                       .lines.chunker.input = input,
                                       .frameless_kind = "that eu-stack could not unwind",
                                       .cut_advice = "give eu-stack `-n 0`, and the debug files"}};
    struct error *error = dumped_thread_parse_lines(&parser.thread, parse_line, &parser);
    free(parser.addresses.items);
    return dumped_thread_finish(&parser.thread, error);
}
