#include "collapse/readers/macos/xctrace.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/formats/xml_reader.h"

/* Ids count up from 1, but a file that was cut down by hand skips some. */
enum { MOST_SKIPPED_IDS = 1 << 20 };

#define EXPORT_ADVICE \
    "run `xctrace export --input TRACE --xpath '//table[@schema=\"time-profile\"]'`"

/* An element is spelled out once, with an id, and after that is only a reference to it. */
enum kind {
    OTHER,
    FRAME,     /* Its value is a location, */
    BACKTRACE, /* one of the stacks, */
    THREAD,    /* one of the tasks, */
    PROCESS,
    BINARY, /* one of the texts, */
    PATH,
    STATE,
    TIME, /* or a number. */
    CORE,
    WEIGHT,
    CYCLES,
    TID,
    PID,
    SOURCE, /* The id of its path, and in the high half its line. */
    ROW,
    SCHEMA,
    CONTENTS,
    ADDRESSES,
    KINDS
};

struct object {
    uint64_t value;
    enum kind kind;
};

struct element {
    enum kind kind;
    bool is_reference;
    uint32_t text;   /* The attribute that names it. */
    uint64_t id;     /* 0 if it has none. */
    uint64_t number; /* A frame's address, or a source's line. */
};

struct reader {
    struct collector *collector;
    struct element open[XML_DEEPEST];
    size_t depth;
    VECTOR(struct object) objects; /* By id. */
    uint64_t ids;

    /* The last value of each kind in the row, if its bit is set. */
    uint64_t values[KINDS];
    uint32_t present;

    struct names texts, stacks;
    VECTOR(struct task) tasks;
    id_list frames; /* Of the open backtrace, leaf first. */
    struct span table;
    uint32_t events[2]; /* The table's, for time and for cycles. NO_ID until it is needed. */
    uint64_t samples, other_rows;
};

bool xctrace_recognise(struct span start, bool whole) {
    (void)whole;
    start = span_head(span_trim_start(start), 256);
    return span_starts(start, SPAN("<")) && (span_search(start, SPAN("<trace-query-result")) ||
                                             span_search(start, SPAN("<trace-toc>")));
}

static enum kind kind_named(struct span name) {
#define IS(literal) span_equal(SPAN(literal), name)
    switch (name.data[0]) {
    case 'b':
        return IS("backtrace") ? BACKTRACE : IS("binary") ? BINARY : OTHER;
    case 'c':
        return IS("core") ? CORE : IS("cycle-weight") ? CYCLES : OTHER;
    case 'f':
        return IS("frame") ? FRAME : OTHER;
    case 'p':
        return IS("process") ? PROCESS : IS("path") ? PATH : IS("pid") ? PID : OTHER;
    case 'r':
        return IS("row") ? ROW : OTHER;
    case 's':
        return IS("sample-time") ? TIME : IS("source") ? SOURCE : IS("schema") ? SCHEMA : OTHER;
    case 't':
        return IS("thread")             ? THREAD
               : IS("thread-state")     ? STATE
               : IS("tagged-backtrace") ? BACKTRACE
               : IS("tid")              ? TID
               : IS("text-addresses")   ? ADDRESSES
               : IS("trace-toc")        ? CONTENTS
                                        : OTHER;
    default:
        return IS("weight") ? WEIGHT : OTHER;
    }
#undef IS
}

static bool has(const struct reader *reader, enum kind kind) {
    return reader->present >> kind & 1;
}

static struct span text_of(const struct reader *reader, enum kind kind) {
    return has(reader, kind) ? names_get(&reader->texts, (uint32_t)reader->values[kind]) : SPAN("");
}

static struct task task_of(const struct reader *reader, enum kind kind) {
    return has(reader, kind) ? reader->tasks.items[reader->values[kind]]
                             : (struct task){.comm = SPAN("")};
}

static struct error *set_value(struct reader *reader, enum kind kind, uint64_t value) {
    reader->values[kind] = value;
    reader->present |= 1U << kind;
    if (kind != FRAME)
        return NULL;
    *VECTOR_PUSH(reader->frames) = (uint32_t)value;
    return reader->frames.count > MAX_FRAMES
               ? error_create("a stack is deeper than the limit of 100,000 frames")
               : NULL;
}

static struct error *damage_error(const char *cause) {
    return error_create("%s; export the table again, and give it whole", cause);
}

static uint32_t keep_attribute(struct reader *reader, const struct xml_tag *tag, struct span name) {
    struct span value = xml_attribute(tag, name);
    return names_intern(&reader->texts, value.data ? value : SPAN(""));
}

static struct error *start_object(struct reader *reader, struct element *element,
                                  const struct xml_tag *tag) {
    switch (element->kind) {
    case ROW:
        reader->present = 0;
        break;
    case BACKTRACE:
        reader->present &= ~(1U << BACKTRACE);
        reader->frames.count = 0;
        break;
    case FRAME:
        reader->present &= ~(1U << BINARY | 1U << SOURCE);
        element->text = keep_attribute(reader, tag, SPAN("name"));
        span_to_hex(xml_attribute(tag, SPAN("addr")), &element->number);
        break;
    case BINARY:
        element->text = keep_attribute(
            reader, tag, xml_attribute(tag, SPAN("path")).size ? SPAN("path") : SPAN("name"));
        break;
    case SOURCE:
        reader->present &= ~(1U << PATH);
        span_to_decimal(xml_attribute(tag, SPAN("line")), &element->number);
        break;
    case THREAD:
    case PROCESS:
        element->text = keep_attribute(reader, tag, SPAN("fmt"));
        break;
    case SCHEMA:
        reader->table = names_get(&reader->texts, keep_attribute(reader, tag, SPAN("name")));
        reader->events[0] = reader->events[1] = NO_ID;
        break;
    case CONTENTS:
        return error_create("this is only a trace's table of contents; " EXPORT_ADVICE);
    case ADDRESSES:
        return error_create(
            "the table has addresses but no names; with a recent Xcode, " EXPORT_ADVICE);
    default:
        break;
    }
    return NULL;
}

static struct error *open_element(void *context, const struct xml_tag *tag) {
    struct reader *reader = context;
    struct element *element = &reader->open[reader->depth++];
    struct span reference = xml_attribute(tag, SPAN("ref"));
    *element = (struct element){.kind = kind_named(tag->name), .is_reference = reference.data};
    uint64_t id;
    if (!reference.data) {
        reader->ids += span_to_decimal(xml_attribute(tag, SPAN("id")), &element->id);
        return start_object(reader, element, tag);
    }
    if (element->kind == OTHER)
        return NULL;
    if (!span_to_decimal(reference, &id) || id >= reader->objects.count ||
        reader->objects.items[id].kind != element->kind)
        return damage_error("an element refers to one that is missing");
    return set_value(reader, element->kind, reader->objects.items[id].value);
}

static uint32_t make_frame(struct reader *reader, const struct element *element) {
    struct raw_frame frame = {.function = names_get(&reader->texts, element->text),
                              .module = text_of(reader, BINARY),
                              .address = element->number};
    if (span_starts(frame.function, SPAN("0x")))
        frame.function = SPAN("");
    if (has(reader, SOURCE)) {
        frame.file = text_of(reader, SOURCE);
        frame.line = (uint32_t)(reader->values[SOURCE] >> 32);
        frame.has_line = frame.line;
    }
    return locations_add_frame(collector_locations(reader->collector), frame);
}

/* A tagged backtrace holds either frames or a plain backtrace. */
static uint64_t make_stack(struct reader *reader) {
    if (has(reader, BACKTRACE))
        return reader->values[BACKTRACE];
    uint32_t *frames = VECTOR_RESERVE(reader->frames, 1);
    frames_reverse(frames, (uint32_t)reader->frames.count);
    return names_intern(&reader->stacks,
                        (struct span){(char *)frames, reader->frames.count * sizeof *frames});
}

/* A process is `NAME (PID)`, and a thread `NAME 0xTID (PROCESS, pid: PID)` or `NAME (0xTID) (...)`.
 */
static uint64_t make_task(struct reader *reader, const struct element *element) {
    struct span name = names_get(&reader->texts, element->text);
    struct task task = task_of(reader, PROCESS);
    if (element->kind == PROCESS) {
        if (span_last(name) == ')')
            span_cut_last_word(&name);
        task = (struct task){.comm = span_trim(name),
                             .pid = (int32_t)reader->values[PID],
                             .has_pid = has(reader, PID) && reader->values[PID] <= INT32_MAX};
    } else {
        const char *id = span_search(name, SPAN("0x"));
        name = id ? span_between(name.data, id) : name;
        span_eat_end(&name, SPAN("("));
        name = span_trim(name);
        if (name.size && !(task.comm.size && span_equal(name, SPAN("Main Thread"))))
            task.comm = name;
        task.tid = (int32_t)reader->values[TID];
        task.has_tid = has(reader, TID) && reader->values[TID] <= INT32_MAX;
    }
    *VECTOR_PUSH(reader->tasks) = task;
    return reader->tasks.count - 1;
}

static struct error *add_row(struct reader *reader) {
    bool is_cycles = has(reader, CYCLES);
    if (!is_cycles && !has(reader, WEIGHT)) {
        reader->other_rows++;
        return NULL;
    }
    if (reader->events[is_cycles] == NO_ID)
        reader->events[is_cycles] =
            collector_event(reader->collector, reader->table, is_cycles ? "cycles" : "ns");
    struct label labels[] = {{.key = SPAN("process"), .value = task_of(reader, PROCESS).comm},
                             {.key = SPAN("state"), .value = text_of(reader, STATE)}};
    struct sample sample = {
        .event = reader->events[is_cycles],
        .weight = weight_of(reader->values[is_cycles ? CYCLES : WEIGHT]),
        .count = 1,
        .time = reader->values[TIME],
        .has_time = has(reader, TIME),
        .cpu = (int32_t)reader->values[CORE],
        .has_cpu = has(reader, CORE),
        .task = task_of(reader, has(reader, THREAD) ? THREAD : PROCESS),
        .has_task = has(reader, THREAD) || has(reader, PROCESS),
        .labels = labels,
        .label_count = 1 + has(reader, STATE),
    };
    if (has(reader, BACKTRACE)) {
        struct span stack = names_get(&reader->stacks, (uint32_t)reader->values[BACKTRACE]);
        sample.stack = (const void *)stack.data;
        sample.depth = (uint32_t)(stack.size / sizeof *sample.stack);
        sample.stack_key = (uint32_t)reader->values[BACKTRACE] + 1;
    }
    reader->samples++;
    return collector_add(reader->collector, &sample);
}

static struct error *keep_value(struct reader *reader, const struct element *element,
                                uint64_t value) {
    if (element->id > reader->ids + MOST_SKIPPED_IDS)
        return damage_error("most of the elements before this one are missing");
    while (reader->objects.count <= element->id)
        *VECTOR_PUSH(reader->objects) = (struct object){0};
    reader->objects.items[element->id] = (struct object){value, element->kind};
    return set_value(reader, element->kind, value);
}

static struct error *close_element(void *context, struct span text) {
    struct reader *reader = context;
    const struct element *element = &reader->open[--reader->depth];
    uint64_t number;
    switch (element->is_reference ? OTHER : element->kind) {
    case OTHER:
    case SCHEMA:
        return NULL;
    case ROW:
        return add_row(reader);
    case FRAME:
        return keep_value(reader, element, make_frame(reader, element));
    case BACKTRACE:
        return keep_value(reader, element, make_stack(reader));
    case THREAD:
    case PROCESS:
        return keep_value(reader, element, make_task(reader, element));
    case BINARY:
        return keep_value(reader, element, element->text);
    case PATH:
    case STATE:
        return keep_value(reader, element, names_intern(&reader->texts, text));
    case SOURCE:
        return keep_value(reader, element,
                          element->number << 32 |
                              names_intern(&reader->texts, text_of(reader, PATH)));
    default:
        return span_to_decimal(text, &number) ? keep_value(reader, element, number)
                                              : damage_error("a number is damaged");
    }
}

/* The rest is a fast path for rows that name nothing new. Its line ends in a newline. */
static inline bool eat_number(struct span *line, uint64_t *number) {
    enum { MOST_DIGITS = 19 };
    size_t size = 0;
    uint64_t sum = 0;
    for (; is_digit(line->data[size]); size++)
        sum = sum * 10 + (uint64_t)(line->data[size] - '0');
    *number = sum;
    *line = span_skip(*line, size);
    return size && size <= MOST_DIGITS;
}

/* Inlined, each comparison with a literal is an instruction or two. */
#define EAT(line, literal)                                                                         \
    ((line)->size >= sizeof(literal) && memcmp((line)->data, literal, sizeof(literal) - 1) == 0 && \
     (*(line) = span_skip(*(line), sizeof(literal) - 1), true))

/* LINE is after `<NAME ref="`. */
static inline bool eat_reference(struct reader *reader, struct span *line, enum kind kind) {
    uint64_t id;
    if (!eat_number(line, &id) || !EAT(line, "\"/>") || id >= reader->objects.count ||
        reader->objects.items[id].kind != kind)
        return false;
    reader->values[kind] = reader->objects.items[id].value;
    reader->present |= 1U << kind;
    return true;
}

static bool eat_time(struct span *line, uint64_t *id, uint64_t *time) {
    if (!EAT(line, "<row><sample-time id=\"") || !eat_number(line, id) || !EAT(line, "\" fmt=\""))
        return false;
    while (line->data[0] >= '.' && line->data[0] <= ':')
        *line = span_skip(*line, 1);
    return EAT(line, "\">") && eat_number(line, time) && EAT(line, "</sample-time>");
}

/* Leaves *ID alone unless the backtrace is a new list of known frames. */
static bool eat_backtrace(struct reader *reader, struct span *line, uint64_t *id) {
    if (EAT(line, "<backtrace ref=\"") || EAT(line, "<tagged-backtrace ref=\""))
        return eat_reference(reader, line, BACKTRACE);
    if (!EAT(line, "<backtrace id=\"") || !eat_number(line, id) || !*id || !EAT(line, "\">"))
        return false;
    for (reader->frames.count = 0; EAT(line, "<frame ref=\"");) {
        if (reader->frames.count == MAX_FRAMES || !eat_reference(reader, line, FRAME))
            return false;
        *VECTOR_PUSH(reader->frames) = (uint32_t)reader->values[FRAME];
    }
    return EAT(line, "</backtrace>");
}

static struct error *take_row(void *context, struct span line, bool *is_taken) {
    struct reader *reader = context;
    struct element time = {.kind = TIME}, backtrace = {.kind = BACKTRACE};
    if (!eat_time(&line, &time.id, &time.number))
        return NULL;
    reader->present = 0;
    *is_taken =
        EAT(&line, "<thread ref=\"") && eat_reference(reader, &line, THREAD) &&
        EAT(&line, "<process ref=\"") && eat_reference(reader, &line, PROCESS) &&
        EAT(&line, "<core ref=\"") && eat_reference(reader, &line, CORE) &&
        EAT(&line, "<thread-state ref=\"") && eat_reference(reader, &line, STATE) &&
        (EAT(&line, "<weight ref=\"")
             ? eat_reference(reader, &line, WEIGHT)
             : EAT(&line, "<cycle-weight ref=\"") && eat_reference(reader, &line, CYCLES)) &&
        eat_backtrace(reader, &line, &backtrace.id) && EAT(&line, "</row>") && line.size == 1;
    if (!*is_taken)
        return NULL;
    reader->ids += backtrace.id ? 2 : 1;
    TRY(keep_value(reader, &time, time.number));
    if (backtrace.id)
        TRY(keep_value(reader, &backtrace, make_stack(reader)));
    return add_row(reader);
}

static struct error *read_tables(struct reader *reader, struct input *input) {
    struct xml_stop stop;
    TRY(xml_read(input, &(struct xml_format){open_element, close_element, take_row}, reader,
                 &stop));
    if (stop.cause && !reader->samples)
        return error_create("line %" PRIu64 ": the XML is damaged: %s; export the table again",
                            stop.line, stop.cause);
    if (!reader->samples)
        return error_create("the export has no samples with weights; " EXPORT_ADVICE);
    if (stop.cause)
        messages_warn(input->messages,
                      "%s: line %" PRIu64 ": the XML is damaged: %s; kept what came before",
                      input->name, stop.line, stop.cause);
    if (reader->other_rows)
        messages_warn(input->messages, "%s: skipped %" PRIu64 " row%s with no weight", input->name,
                      reader->other_rows, plural(reader->other_rows));
    return NULL;
}

struct error *xctrace_read(struct input *input, struct collector *collector) {
    struct reader reader = {
        .collector = collector, .table = SPAN("xctrace"), .events = {NO_ID, NO_ID}};
    struct error *error = read_tables(&reader, input);
    names_deinit(&reader.texts);
    names_deinit(&reader.stacks);
    free(reader.objects.items);
    free(reader.tasks.items);
    free(reader.frames.items);
    return error;
}
