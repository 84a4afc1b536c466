#include "collapse/readers/dumps/gdb.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/readers/dumps/dumped_thread.h"
#include "collapse/readers/dumps/gdb_line.h"
#include "lib/formats/thread_dump.h"

/* The rest of a wrapped frame is indented by this much, and the locals of `bt full` by more. */
enum { WRAP_INDENT = 4 };

struct parser {
    struct dumped_thread thread;
    uint64_t next_number;
    bool expects_echo; /* The next frame only shows where the current thread is. */
    bool after_frame;  /* Indented lines belong to it. */

    struct buffer held; /* The last frame, until it is known not to go on in the next line. */
    uint64_t held_line;
    struct buffer scratch;

    uint64_t thread_number; /* Of the last heading, or 0. */
    bool counts_down;       /* The heading before that had a higher one. */

    bool has_addresses; /* Of the open stack, as `set print address off` hides them. */
    bool after_mark;
    id_list inlined;  /* The positions in the stack of frames whose callers have no address. */
    uint64_t stopped; /* How many stacks gdb did not follow to their roots. */
};

bool gdb_recognise(struct span start, bool whole) {
    (void)whole;
    return thread_dump_is_gdb(start);
}

static void add_frame(struct parser *parser, struct gdb_frame *parsed) {
    struct dumped_thread *thread = &parser->thread;
    size_t depth = thread->stack.count;
    /* A frame that a signal interrupted has no address either, if it was at the start of a line. */
    if (!parsed->has_address && !parsed->is_mark && !parser->after_mark && depth &&
        depth <= MAX_FRAMES)
        *VECTOR_PUSH(parser->inlined) = (uint32_t)depth - 1;
    parser->has_addresses |= parsed->has_address;
    parser->after_mark = parsed->is_mark;
    if (collector_needs(thread->collector)->as_printed)
        parsed->frame = raw_frame_of_text(parsed->frame.function);
    else if (span_equal(parsed->frame.function, SPAN("??")))
        parsed->frame.function = SPAN("");
    dumped_thread_add_frame(thread, parsed->frame);
}

static void release_held(struct parser *parser) {
    struct gdb_frame parsed;
    if (!parser->held_line)
        return;
    if (gdb_line_parse_frame(buffer_span(&parser->held), &parsed)) {
        add_frame(parser, &parsed);
    } else {
        damage_add(&parser->thread.damage, parser->held_line,
                   "a frame is cut off or mixed with other text, so its stack is left out");
        parser->thread.is_spoiled = true;
    }
    parser->held.size = parser->held_line = 0;
}

static struct error *end_thread(struct parser *parser) {
    struct dumped_thread *thread = &parser->thread;
    struct locations *locations = collector_locations(thread->collector);
    for (size_t i = 0; parser->has_addresses && i < parser->inlined.count; i++) {
        uint32_t *location = &thread->stack.items[parser->inlined.items[i]];
        struct raw_frame frame = raw_frames_get(&locations->frames, frame_of_location(*location));
        frame.inlined = true;
        *location = locations_add_frame(locations, frame);
    }
    if (thread->first_line && !thread->is_spoiled && !thread->stack.count)
        damage_add(&thread->damage, thread->first_line, "a thread has no backtrace");
    parser->inlined.count = parser->next_number = 0;
    parser->has_addresses = parser->after_mark = false;
    return dumped_thread_end(thread);
}

static struct error *start_frame(struct parser *parser, uint64_t number, struct span text) {
    struct dumped_thread *thread = &parser->thread;
    parser->after_frame = true;
    if (parser->expects_echo) {
        parser->expects_echo = false;
        return NULL;
    }
    if (!number && parser->next_number)
        TRY(end_thread(parser));
    if (!thread->first_line) {
        dumped_thread_start(thread, SPAN(""));
        parser->thread_number = 0;
    }
    if (number != parser->next_number)
        dumped_thread_spoil(thread, "frames are missing before this one, so its stack is left out");
    parser->next_number = MAX(number + 1, number);
    buffer_add(&parser->held, text);
    parser->held_line = thread->lines.number;
    return NULL;
}

/* `thread apply all` counts down to thread 1. Where it stops short, the open stack may too. */
static void check_dump_ended(struct parser *parser) {
    if (parser->counts_down && parser->thread_number > 1 &&
        dumped_thread_is_sample(&parser->thread))
        dumped_thread_spoil(&parser->thread,
                            "a dump is cut off before thread 1, so its last stack is left out");
}

static struct error *start_thread(struct parser *parser, const struct task *task, uint64_t number) {
    parser->counts_down = number < parser->thread_number;
    parser->thread_number = number;
    TRY(end_thread(parser));
    dumped_thread_start(&parser->thread, task->comm);
    parser->thread.sample.task = *task;
    parser->expects_echo = false;
    return NULL;
}

/* A stack stays open across other text, because gdb's warnings can come between its frames. */
static struct error *parse_other(struct parser *parser, struct span line) {
    if (span_starts(line, SPAN("[Inferior ")))
        parser->thread_number = 0;
    if (gdb_line_announces_frame(line)) {
        parser->expects_echo = true;
        return end_thread(parser);
    }
    if (span_starts(line, SPAN("Backtrace stopped: ")) ||
        span_starts(line, SPAN("(More stack frames follow")))
        parser->stopped += dumped_thread_is_sample(&parser->thread);
    else if (!gdb_line_is_chatter(line))
        dumped_thread_pass_over(&parser->thread);
    return NULL;
}

static struct error *parse_line(struct parser *parser, struct span line) {
    struct span text = span_trim_start(line);
    size_t indent = line.size - text.size;
    uint64_t number;
    /* A frame filter indents the frames that it elides. */
    struct span numbered = text;
    if (indent && parser->after_frame && gdb_line_cut_number(&numbered, &number)) {
        release_held(parser);
        return start_frame(parser, number, numbered);
    }
    if (parser->held_line && indent == WRAP_INDENT) {
        if (parser->held.size + text.size >= MAX_LINE)
            return error_at_line(error_create("a frame is longer than %d MiB", MAX_LINE >> 20),
                                 parser->held_line);
        buffer_add(&parser->held, span_skip(line, WRAP_INDENT - 1));
        return NULL;
    }
    release_held(parser);
    if (indent && parser->after_frame)
        return NULL;
    parser->after_frame = false;
    struct task task;
    if (gdb_line_cut_number(&line, &number))
        return start_frame(parser, number, line);
    return gdb_line_parse_thread(line, &task, &number) ? start_thread(parser, &task, number)
                                                       : parse_other(parser, line);
}

static struct error *parse_lines(struct parser *parser) {
    struct dumped_thread *thread = &parser->thread;
    for (struct span line; line_reader_next(&thread->lines, &line);) {
        struct span text = gdb_line_clean(line, &parser->scratch);
        bool is_cut = thread->lines.unfinished && line.size &&
                      (line.data[0] == '#' || (is_blank(line.data[0]) && parser->after_frame));
        if (is_cut)
            dumped_thread_spoil(thread, "the text ends within a stack, which is left out");
        else if (thread->lines.unfinished && gdb_line_may_start_thread(text))
            damage_add(&thread->damage, thread->lines.number,
                       "the text ends before a thread's stack");
        else
            TRY(parse_line(parser, text));
    }
    release_held(parser);
    if (!thread->damage.count)
        check_dump_ended(parser);
    return end_thread(parser);
}

struct error *gdb_read(struct input *input, struct collector *collector) {
    struct parser parser = {.thread = {.collector = collector, .lines.chunker.input = input}};
    struct error *error = parse_lines(&parser);
    if (!error && parser.stopped)
        messages_doubt(input->messages, input->name, (struct doubt){DOUBT_OTHER},
                       "gdb stopped short of the root in %" PRIu64 " of %" PRIu64
                       " stacks; give it the debug files, and `bt` no limit",
                       parser.stopped, parser.thread.kept);
    buffer_deinit(&parser.held);
    buffer_deinit(&parser.scratch);
    free(parser.inlined.items);
    return dumped_thread_finish(&parser.thread, error);
}
