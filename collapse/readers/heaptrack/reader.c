#include "collapse/readers/heaptrack/reader.h"

#include <inttypes.h>

#include "collapse/core/probe.h"
#include "collapse/heap/blocks.h"
#include "collapse/readers/heaptrack/allocations.h"
#include "collapse/readers/heaptrack/fields.h"
#include "collapse/readers/heaptrack/lines.h"
#include "collapse/readers/heaptrack/traces.h"
#include "lib/io/chunks.h"
#include "lib/threads/pipeline.h"

/* The versions of the file format that changed something. */
enum { VERSION_WITH_KINDS = 1, VERSION_WITH_SIZED_STRINGS = 3, NEWEST_VERSION = 3 };

/* Before heaptrack 1.0, a program of this version wrote format 1 and did not say so. */
enum { PROGRAM_WITH_KINDS = 0x010200 };

/* Before heaptrack 1.1, the frees of destructors could follow the last time in a log. */
enum { PROGRAM_THAT_ENDS_IN_TIME = 0x010100 };

enum { NANOSECONDS_IN_TICK = 1000000 };

struct reader {
    struct input *input;
    struct chunker chunker;
    struct traces traces;
    struct allocations allocations;
    struct heap_blocks blocks; /* In their place, for version 0. */
    struct damage damage;
    uint64_t line;
    uint64_t program, version; /* The versions of heaptrack and of its format. */
    uint64_t ticks;
    uint64_t last_event_line, last_tick_line, last_resident_line;
    bool has_system_line; /* It follows the command, whose arguments may hold newlines. */
    bool is_in_command;
    bool has_version, has_footer, has_suppressions, is_attached, is_cut;
};

static bool is_system_line(struct span line) {
    uint64_t numbers[2];
    return span_eat(&line, SPAN("I ")) && fields_are(span_trim_end(line), numbers, 2);
}

static bool has_system_line_after_command(struct span start) {
    for (bool has_command = false; start.size;) {
        struct span line = span_cut(&start, '\n');
        if (has_command && is_system_line(line))
            return true;
        has_command |= span_starts(line, SPAN("X "));
    }
    return false;
}

/* heaptrack's own version, and mostly that of the format. */
static bool parse_version(struct span fields, uint64_t *program, uint64_t *version) {
    if (!fields_next(&fields, program))
        return false;
    *version = *program == PROGRAM_WITH_KINDS;
    return !fields.size || fields_are(fields, version, 1);
}

static struct error *read_version(struct reader *reader, struct span fields) {
    if (reader->has_version || reader->traces.list.count > 1)
        return error_create("a second heaptrack log starts here; give each as a file of its own");
    if (!parse_version(fields, &reader->program, &reader->version))
        return error_create("this is not the version of a heaptrack log");
    reader->has_version = true;
    if (reader->version <= NEWEST_VERSION)
        return NULL;
    return error_create("this heaptrack log has file version %" PRIu64 ", and flamekit reads up to "
                        "%d; fold it with `heaptrack_print FILE -F OUTPUT`",
                        reader->version, NEWEST_VERSION);
}

/* CAUSE may be NULL, for a good line. */
static struct error *count_damage(struct reader *reader, const char *cause) {
    if (cause)
        damage_add(&reader->damage, reader->line, cause);
    return NULL;
}

static struct error *read_kind(struct reader *reader, struct span fields) {
    uint64_t numbers[2] = {0};
    uint32_t site =
        fields_are(fields, numbers, 2) ? traces_site(&reader->traces, numbers[1]) : NO_ID;
    *VECTOR_PUSH(reader->allocations.kinds) = (struct block_kind){.size = numbers[0], .site = site};
    return count_damage(reader,
                        site == NO_ID ? "a size is malformed, or its trace is not listed" : NULL);
}

__attribute__((always_inline)) static inline struct error *add_event(struct reader *reader,
                                                                     char sign, uint64_t kind) {
    reader->last_event_line = reader->line;
    if (!allocations_have_kind(&reader->allocations, kind))
        return count_damage(reader, "an allocation or a free is of a size that is not listed");
    return sign == '+' ? allocations_add(&reader->allocations, (uint32_t)kind)
                       : allocations_free(&reader->allocations, (uint32_t)kind);
}

/* `+ SIZE TRACE POINTER` or `- POINTER`. */
static struct error *read_event_with_pointer(struct reader *reader, char sign, struct span fields) {
    uint64_t numbers[3] = {0};
    bool is_free = sign == '-', is_good = fields_are(fields, numbers, is_free ? 1 : 3);
    struct block_event event = {.time = reader->ticks * NANOSECONDS_IN_TICK,
                                .pointer = numbers[is_free ? 0 : 2],
                                .site = NO_ID};
    if (is_good && !is_free) {
        event.bytes = numbers[0];
        event.site = traces_site(&reader->traces, numbers[1]);
    }
    reader->last_event_line = reader->line;
    if (!is_good || (!is_free && event.site == NO_ID))
        return count_damage(reader, "an allocation or a free is malformed");
    return heap_blocks_apply(&reader->blocks, &event);
}

static struct error *read_event(struct reader *reader, char sign, struct span fields) {
    uint64_t kind;
    if (reader->version < VERSION_WITH_KINDS)
        return read_event_with_pointer(reader, sign, fields);
    return fields_are(fields, &kind, 1)
               ? add_event(reader, sign, kind)
               : count_damage(reader, "an allocation or a free is malformed");
}

static struct error *read_time(struct reader *reader, struct span fields) {
    uint64_t ticks;
    if (!fields_are(fields, &ticks, 1) || ticks < reader->ticks ||
        ticks > INT64_MAX / NANOSECONDS_IN_TICK)
        return count_damage(reader, "a time is malformed, or before the one above it");
    reader->ticks = ticks;
    reader->last_tick_line = reader->line;
    return heap_set_time(reader->allocations.heap, ticks * NANOSECONDS_IN_TICK);
}

static struct error *read_record(struct reader *reader, char letter, struct span fields) {
    struct traces *traces = &reader->traces;
    switch (letter) {
    case '+':
    case '-':
        return read_event(reader, letter, fields);
    case 's':
        return count_damage(
            reader,
            traces_add_string(traces, fields, reader->version >= VERSION_WITH_SIZED_STRINGS));
    case 'i':
        return count_damage(reader, traces_add_address(traces, fields));
    case 't':
        return count_damage(reader, traces_add(traces, fields));
    case 'a':
        if (reader->version < VERSION_WITH_KINDS)
            return error_create("the heaptrack log lacks its first line, such as `v 10400 3`");
        return read_kind(reader, fields);
    case 'c':
        return read_time(reader, fields);
    case 'v':
        return read_version(reader, fields);
    case 'x':
    case 'm':
        return error_create(
            "this is a raw heaptrack log, which has no names yet; where it was "
            "recorded, run the command that heaptrack printed, such as `zstd -dc FILE | "
            "/usr/lib/heaptrack/libexec/heaptrack_interpret | zstd >OUTPUT`");
    case 'R':
        reader->last_resident_line = reader->line;
        return NULL;
    case 'X':
        reader->is_in_command = reader->has_system_line;
        return NULL;
    case 'A':
        reader->is_attached = true;
        return NULL;
    case 'S':
        reader->has_suppressions = true;
        return NULL;
    case 'I':
        return NULL;
    default:
        return count_damage(reader, "not a line of a heaptrack log");
    }
}

static struct error *read_line(struct reader *reader, struct span line) {
    span_eat_end(&line, SPAN("\r"));
    if (reader->is_in_command) {
        reader->is_in_command = !is_system_line(line);
        return NULL;
    }
    if (!line.size || line.data[0] == '#') {
        reader->has_footer |= span_starts(line, SPAN("# strings: "));
        return NULL;
    }
    if (line.size > 1 && line.data[1] != ' ')
        return count_damage(reader, "not a line of a heaptrack log");
    return read_record(reader, line.data[0], span_skip(line, MIN(line.size, 2)));
}

/* A last line with no newline may have lost digits, and is not read. */
static struct error *read_lines(struct reader *reader, struct span text, const log_lines *lines) {
    const struct log_line *last = &lines->items[lines->count - 1];
    bool has_kinds = false;
    reader->is_cut |= last->start != text.size;
    for (const struct log_line *line = lines->items; line != last; line++) {
        const char *start = text.data + line->start;
        reader->line++;
        if (has_kinds && line->kind != NO_ID) {
            TRY(add_event(reader, *start, line->kind));
        } else {
            TRY(read_line(reader, span_between(start, text.data + line[1].start - 1)));
            has_kinds = reader->version >= VERSION_WITH_KINDS && !reader->is_in_command;
        }
    }
    return NULL;
}

/* One worker unpacks and splits chunks while the other reads those before. */
struct worker {
    struct reader *reader;
};

struct piece {
    struct worker *worker;
    struct chunk chunk;
    log_lines lines;
};

static bool take_chunk(void *context) {
    struct piece *piece = context;
    return chunker_next(&piece->worker->reader->chunker, &piece->chunk);
}

static void split_chunk(void *context) {
    struct piece *piece = context;
    log_lines_split(&piece->lines, buffer_span(&piece->chunk.text));
}

static struct error *commit_chunk(void *context) {
    struct piece *piece = context;
    struct reader *reader = piece->worker->reader;
    struct error *error = read_lines(reader, buffer_span(&piece->chunk.text), &piece->lines);
    return error ? error_at_line(error, reader->line) : chunk_check(&piece->chunk, reader->line);
}

static void deinit_piece(void *context) {
    struct piece *piece = context;
    buffer_deinit(&piece->chunk.text);
    free(piece->lines.items);
}

/* A process that exits writes the time and its resident size last, and heaptrack adds a footer. */
static bool ends_early(const struct reader *reader) {
    if (reader->is_cut || (reader->last_resident_line && !reader->has_footer))
        return true;
    if (reader->program < PROGRAM_THAT_ENDS_IN_TIME)
        return !reader->has_footer && reader->last_tick_line <= reader->last_event_line;
    return reader->last_tick_line <= reader->last_event_line ||
           (reader->last_resident_line && reader->last_resident_line < reader->last_tick_line);
}

static void report(const struct reader *reader, const struct sample_needs *needs) {
    struct messages *messages = reader->input->messages;
    const char *name = reader->input->name;
    uint64_t unmatched = reader->allocations.unmatched_frees;
    damage_report_lines(&reader->damage, messages, name);
    if (ends_early(reader) && !input_is_cut(reader->input))
        messages_warn(messages,
                      "%s: the log ends early, as when its process is killed; the last events are "
                      "missing, and what is held at the end need not be a leak",
                      name);
    heap_blocks_report(&reader->blocks, reader->input);
    if (unmatched)
        messages_doubt(messages, name, (struct doubt){DOUBT_OTHER},
                       "left out %" PRIu64 " free%s of a block that was not held, as happens "
                       "when allocations are missing or a block is freed twice",
                       unmatched, plural(unmatched));
    if (reader->is_attached)
        messages_doubt(messages, name, (struct doubt){DOUBT_OTHER},
                       "heaptrack was attached to a running process, so what that held before "
                       "is not counted");
    if (reader->has_suppressions && needs->at.kind == MOMENT_END)
        messages_note(messages,
                      "%s: the program's own suppressions of leaks are not applied; --ignore "
                      "leaves stacks out",
                      name);
}

static struct error *read_log(struct reader *reader, struct collector *collector) {
    static const struct pipeline_steps steps = {.worker_size = sizeof(struct worker),
                                                .piece_size = sizeof(struct piece),
                                                .deinit_piece = deinit_piece,
                                                .take = take_chunk,
                                                .process = split_chunk,
                                                .commit = commit_chunk};
    const struct sample_needs *needs = collector_needs(collector);
    struct heap_source source = {.describe = traces_describe,
                                 .context = &reader->traces,
                                 .unit = "bytes",
                                 .has_calls = true,
                                 .has_temporary = true};
    TRY(heap_create(&reader->allocations.heap, collector, &source));
    reader->blocks.heap = reader->allocations.heap;
    TRY(heap_set_time(reader->allocations.heap, 0));
    TRY(pipeline_run(&steps, reader, MIN(pipeline_threads(needs->workers), 2)));
    if (reader->line || reader->is_cut)
        report(reader, needs);
    return heap_finish(reader->allocations.heap, reader->input);
}

struct error *heaptrack_read(struct input *input, struct collector *collector) {
    struct reader reader = {
        .input = input,
        .chunker = {.input = input},
        .allocations = {.has_ranges = collector_needs(collector)->ranges, .newest = NO_ID},
        .has_system_line = has_system_line_after_command(input_peek(input, FIRST_PROBE_SIZE)),
    };
    traces_init(&reader.traces, collector_locations(collector));
    struct error *error = read_log(&reader, collector);
    heap_destroy(reader.allocations.heap);
    allocations_deinit(&reader.allocations);
    heap_blocks_deinit(&reader.blocks);
    traces_deinit(&reader.traces);
    chunker_deinit(&reader.chunker);
    return error;
}

/* `v 10400 3` gives the versions. The oldest logs start with the command. */
bool heaptrack_recognise(struct span start, bool whole) {
    uint64_t program, version;
    struct span line = span_trim_end(span_cut(&start, '\n'));
    if (span_starts(line, SPAN("X ")))
        return span_starts(start, SPAN("s ")) && span_search(start, SPAN("\ni ")) &&
               span_search(start, SPAN("\nt 1 0"));
    if (!span_eat(&line, SPAN("v ")) || !parse_version(line, &program, &version) ||
        span_cut(&line, ' ').size < 5)
        return false;
    if (start.size < 2)
        return whole && line.size;
    return span_find(SPAN("XxIs"), start.data[0]) && start.data[1] == ' ';
}
