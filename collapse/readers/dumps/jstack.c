#include "collapse/readers/dumps/jstack.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/readers/dumps/dumped_thread.h"
#include "collapse/readers/dumps/jstack_line.h"
#include "collapse/readers/dumps/native_wait.h"
#include "lib/formats/thread_dump.h"

/* The default of -XX:MaxJavaStackTraceDepth. The JVM prints no mark where it stops. */
enum { JVM_DEPTH_LIMIT = 1024, MOST_HEADING_LINES = 16 };

enum section {
    SECTION_OUTSIDE, /* Threads occur here too, in an excerpt. */
    SECTION_DUMP,
    SECTION_DEADLOCK, /* Its report repeats stacks of the dump before it. */
    SECTION_HEAP,     /* The summary that follows a dump on SIGQUIT. */
};

/* What the lines above a dump's heading say of it. */
struct preface {
    struct clock_reading clock;
    int32_t pid;
    bool has_pid;
};

struct parser {
    struct dumped_thread thread;
    const struct jstack_options *options;
    enum section section;
    struct preface next, current;
    bool has_date;
    struct buffer heading; /* Lines from a quote on, which may turn out to start a thread. */
    unsigned heading_lines;
    struct buffer scratch;

    /* Of the open thread. */
    bool is_busy;
    id_list carrier; /* Its own frames, which are printed before its virtual thread's. */

    uint64_t too_deep; /* A number of threads. */
};

bool jstack_recognise(struct span start, bool whole) {
    (void)whole;
    return thread_dump_is_jstack(start);
}

static struct error *end_thread(struct parser *parser) {
    struct dumped_thread *thread = &parser->thread;
    bool is_too_deep = thread->stack.count == JVM_DEPTH_LIMIT;
    id_list_add(&thread->stack, parser->carrier.items, parser->carrier.count);
    parser->too_deep += is_too_deep && dumped_thread_is_sample(thread);
    parser->carrier.count = 0;
    return dumped_thread_end(thread);
}

static struct error *start_thread(struct parser *parser) {
    TRY(end_thread(parser));
    struct jstack_heading heading = jstack_line_parse_heading(buffer_span(&parser->heading));
    struct task task = heading.task;
    parser->is_busy = heading.is_busy;
    dumped_thread_set_state(&parser->thread, heading.state, heading.is_waiting);
    dumped_thread_start(&parser->thread, parser->options->keeps_numbers
                                             ? task.comm
                                             : jstack_line_pool_name(task.comm));
    task.pid = parser->current.pid;
    task.has_pid = parser->current.has_pid;
    struct sample *sample = &parser->thread.sample;
    sample->task = task;
    sample->time = parser->current.clock.time;
    sample->has_time = sample->time != 0;
    parser->heading.size = parser->heading_lines = 0;
    return NULL;
}

/* Other text may have replaced a frame, so a thread that it interrupts is dropped. */
static void skip_line(struct parser *parser, uint64_t number) {
    struct dumped_thread *thread = &parser->thread;
    if (thread->first_line)
        dumped_thread_spoil(thread, "other text interrupts a stack, which is left out");
    else if (parser->section == SECTION_DUMP)
        damage_add(&thread->damage, number, "this line is part of no thread");
    else
        damage_add(&thread->passed_over, number, "");
}

/* The lines did not start a thread after all. */
static void drop_heading(struct parser *parser) {
    for (; parser->heading_lines; parser->heading_lines--)
        skip_line(parser, parser->thread.lines.number - parser->heading_lines);
    parser->heading.size = 0;
}

static struct error *add_to_heading(struct parser *parser, struct span line) {
    if (parser->heading_lines++)
        buffer_add_char(&parser->heading, '\n');
    buffer_add(&parser->heading, line);
    return jstack_line_ends_heading(line) ? start_thread(parser) : NULL;
}

static void add_frame(struct parser *parser, struct span text) {
    struct dumped_thread *thread = &parser->thread;
    struct jstack_frame parsed;
    if (!jstack_line_parse_frame(text, &parsed)) {
        skip_line(parser, thread->lines.number);
        return;
    }
    if (parsed.is_native && !thread->stack.count)
        thread->is_waiting |= native_wait_is_likely(parsed.frame.function, parser->is_busy);
    if (parser->options->shortens_packages)
        parsed.frame.function = jstack_line_shorten(parsed.frame.function, &parser->scratch);
    dumped_thread_add_frame(thread, parsed.frame);
}

static void parse_thread_line(struct parser *parser, struct span line) {
    struct dumped_thread *thread = &parser->thread;
    if (span_eat(&line, SPAN("at "))) {
        add_frame(parser, line);
    } else if (!thread->stack.count && span_eat(&line, SPAN("java.lang.Thread.State: "))) {
        struct span state = span_cut_word(&line);
        dumped_thread_set_state(thread, state, !span_equal(state, SPAN("RUNNABLE")));
    } else if (span_starts(line, SPAN("Carrying virtual thread #"))) {
        dumped_thread_set_state(thread, SPAN("CARRYING"), false);
    } else if (span_starts(line, SPAN("Mounted virtual thread ")) && !parser->carrier.count) {
        id_list_add(&parser->carrier, thread->stack.items, thread->stack.count);
        thread->stack.count = 0;
    } else if (span_starts(line, SPAN("- waiting to lock ")) ||
               span_starts(line, SPAN("- waiting on the Class initialization monitor "))) {
        thread->is_waiting = true;
    } else if (thread->lines.unfinished && span_starts(line, SPAN("-  "))) {
        dumped_thread_spoil(thread, ENDS_WITHIN_STACK);
    } else if (span_equal(line, SPAN("..."))) {
        dumped_thread_add_cut(thread);
    } else if (!jstack_line_is_detail(line)) {
        skip_line(parser, thread->lines.number);
    }
}

static void check_dump_ended(struct parser *parser) {
    if (parser->section == SECTION_DUMP)
        dumped_thread_spoil(&parser->thread,
                            "a dump is cut off, so some of its threads are missing");
}

static struct error *start_dump(struct parser *parser) {
    check_dump_ended(parser);
    parser->section = SECTION_DUMP;
    parser->current = parser->next;
    parser->next = (struct preface){0};
    if (!parser->has_date && parser->current.clock.time) {
        parser->has_date = true;
        collector_set_date(parser->thread.collector, parser->current.clock);
    }
    return end_thread(parser);
}

/* Takes the lines above and below a dump, and says whether this was one. */
static bool parse_surroundings(struct parser *parser, struct span line, bool is_indented) {
    if (span_starts(line, SPAN("JNI global ref"))) {
        parser->section = SECTION_OUTSIDE;
        parser->current = (struct preface){0};
    } else if (span_starts(line, SPAN("Found one Java-level deadlock"))) {
        parser->section = SECTION_DEADLOCK;
    } else if (parser->section == SECTION_OUTSIDE && span_equal(line, SPAN("Heap"))) {
        parser->section = SECTION_HEAP;
    } else if (jstack_line_parse_pid(line, &parser->next.pid)) {
        parser->next.has_pid = true;
    } else if (jstack_line_parse_time(line, &parser->next.clock)) {
        return true;
    } else if (parser->section == SECTION_DEADLOCK && !jstack_line_ends_heading(line)) {
        if (span_starts(line, SPAN("Found ")) && span_search(line, SPAN(" deadlock")))
            parser->section = SECTION_OUTSIDE;
    } else if (parser->section != SECTION_HEAP || !is_indented) {
        parser->section = parser->section == SECTION_DUMP ? SECTION_DUMP : SECTION_OUTSIDE;
        /* A JVM prints nothing between these and its heading, so they were of something else. */
        parser->next = (struct preface){0};
        return false;
    }
    return true;
}

static struct error *parse_line(struct parser *parser, struct span text) {
    struct span line = span_trim(text);
    bool is_indented = line.data > text.data, is_heading = thread_dump_is_heading(line);
    bool is_quoted = span_starts(line, SPAN("\""));
    /* Other tools than the JVM print no ids, so only the state shows that a thread has begun. */
    if (parser->heading_lines && span_starts(line, SPAN("java.lang.Thread.State: ")))
        TRY(start_thread(parser));
    if (is_quoted || is_heading || parser->heading_lines == MOST_HEADING_LINES)
        drop_heading(parser);
    if (parser->heading_lines && parser->section == SECTION_DUMP)
        return add_to_heading(parser, span_trim_end(text));
    drop_heading(parser);
    if (is_heading)
        return start_dump(parser);
    if (!line.size)
        return end_thread(parser);
    if (parser->thread.first_line && is_indented && !is_quoted) {
        parse_thread_line(parser, line);
        return NULL;
    }
    if (parse_surroundings(parser, line, is_indented))
        return NULL;
    if (is_quoted)
        return add_to_heading(parser, line);
    if (parser->thread.first_line)
        parse_thread_line(parser, line);
    else if (!jstack_line_is_detail(line))
        skip_line(parser, parser->thread.lines.number);
    return NULL;
}

static struct error *parse_lines(struct parser *parser) {
    struct dumped_thread *thread = &parser->thread;
    for (struct span line; line_reader_next(&thread->lines, &line);) {
        /* The indent of a frame that is cut off must not pass for the blank line after a stack. */
        if (thread->lines.unfinished && thread->first_line && !span_trim(line).size)
            dumped_thread_spoil(thread, ENDS_WITHIN_STACK);
        TRY(parse_line(parser, line));
    }
    /* An excerpt has no last line to miss, but a blank line follows even a thread with no frames.
     */
    bool ends_in_heading = parser->heading_lines && thread->lines.unfinished && thread->kept;
    if (parser->section != SECTION_DUMP &&
        (ends_in_heading || (thread->first_line && !thread->is_spoiled && !thread->stack.count)))
        dumped_thread_spoil(thread, "the text ends before a thread's stack");
    drop_heading(parser);
    check_dump_ended(parser);
    return end_thread(parser);
}

static void report(const struct parser *parser, const struct input *input) {
    if (parser->too_deep)
        messages_doubt(input->messages, input->name, (struct doubt){DOUBT_OTHER},
                       "the JVM cut %" PRIu64 " stack%s at %d frames; run it with a larger "
                       "-XX:MaxJavaStackTraceDepth",
                       parser->too_deep, plural(parser->too_deep), JVM_DEPTH_LIMIT);
}

struct error *jstack_read(struct input *input, struct collector *collector,
                          const struct jstack_options *options) {
    struct parser parser = {
        .thread =
            {.collector = collector,
             .lines.chunker.input = input,
             .frameless_kind = "with no Java frames, such as the JVM's own",
             .cut_advice =
                 "ThreadInfo.toString prints eight, so take dumps with `jcmd PID Thread.print`"},
        .options = options,
    };
    struct error *error = parse_lines(&parser);
    if (!error)
        report(&parser, input);
    buffer_deinit(&parser.heading);
    buffer_deinit(&parser.scratch);
    free(parser.carrier.items);
    return dumped_thread_finish(&parser.thread, error);
}
