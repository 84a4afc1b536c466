#include "collapse/readers/speedscope/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "collapse/readers/speedscope/document.h"
#include "lib/frames/spelling.h"

/* In nanoseconds, over a century. */
#define LATEST_TIME 0x1p62L

struct reader {
    struct input *input;
    struct collector *collector;
    struct speedscope_document document;
    bool *is_broken;             /* By call: its stack names a frame that the file lacks. */
    const struct label **labels; /* By call, or NULL: what its leaf stood for. */
    uint64_t bad_samples;

    const struct unit *time_unit; /* What all times are converted to. */
    struct span time_event;
    long double *owed;      /* By call: the millionths that rounding has taken from its weights. */
    long double first_time; /* The earliest, in nanoseconds. */
    bool needs_order;
    bool splits_intervals; /* --time or --slice takes parts of the gaps between events. */
    struct sum {
        weight_t weight;
        uint64_t samples;
        bool is_used;
    } * sums; /* By call, for one profile, unless the order is needed. */
    id_list summed;
};

static struct span text_of(const struct reader *reader, uint32_t id) {
    return id == NO_ID ? SPAN("") : names_get(&reader->document.texts, id);
}

/* Our own names are finished, and must come back as they were. */
static bool is_finished(const struct reader *reader, struct span name) {
    return reader->document.is_own && name.size && !span_find(name, ';') && !span_find(name, '\n');
}

static uint32_t locate(struct reader *reader, struct speedscope_frame given, struct buffer *name) {
    struct raw_frame frame = {.function = text_of(reader, given.name),
                              .line = given.line == NO_ID ? 0 : given.line};
    struct span file = text_of(reader, given.file);
    /* Line 0 says that only the file is known, which still tells functions of one name apart. */
    frame.has_line = file.size > 0;
    frame.file = file;
    if (is_finished(reader, frame.function)) {
        frame = raw_frame_of_text(frame.function);
    } else if (file.size && frame.line &&
               (!frame.function.size || span_equal(frame.function, SPAN("(anonymous)")))) {
        name->size = 0;
        buffer_printf(name, "(anonymous %.*s:%" PRIu32, SPAN_ARGS(file), given.line);
        if (given.column != NO_ID)
            buffer_printf(name, ":%" PRIu32, given.column);
        buffer_add_char(name, ')');
        frame.function = buffer_span(name);
    }
    return locations_add_frame(collector_locations(reader->collector), frame);
}

/* .NET's tools end each stack in a leaf that is no function, but says what its caller ran. */
static const struct label *label_of_leaf(const struct reader *reader, size_t at) {
    static const struct label managed = {.key = {"code", 4}, .value = {"managed", 7}},
                              unmanaged = {.key = {"code", 4}, .value = {"unmanaged", 9}};
    const struct speedscope_document *document = &reader->document;
    const struct call *call = &document->tree.calls.items[at];
    if (document->is_own || call->parent == EMPTY_STACK ||
        document->last_children.items[at] != EMPTY_STACK)
        return NULL;
    struct span name = text_of(reader, document->frames.items[call->frame].name);
    return span_equal(name, SPAN("CPU_TIME"))              ? &managed
           : span_equal(name, SPAN("UNMANAGED_CODE_TIME")) ? &unmanaged
                                                           : NULL;
}

/* Replaces the frames of the tree with locations. A call comes after its parent. */
static void locate_calls(struct reader *reader) {
    struct speedscope_document *document = &reader->document;
    uint32_t *locations = xcalloc(document->frames.count, sizeof *locations);
    struct buffer name = {0};
    for (size_t i = 0; i < document->frames.count; i++)
        locations[i] = locate(reader, document->frames.items[i], &name);
    reader->is_broken = xcalloc(document->tree.calls.count, sizeof *reader->is_broken);
    reader->labels = xcalloc(document->tree.calls.count, sizeof(const struct label *));
    for (size_t at = EMPTY_STACK + 1; at < document->tree.calls.count; at++) {
        struct call *call = &document->tree.calls.items[at];
        reader->is_broken[at] =
            reader->is_broken[call->parent] || call->frame >= document->frames.count;
        reader->labels[at] = reader->is_broken[at] ? NULL : label_of_leaf(reader, at);
        call->frame = reader->is_broken[at] || reader->labels[at] ? NO_ID : locations[call->frame];
    }
    buffer_deinit(&name);
    free(locations);
}

static uint64_t nanoseconds_in(const struct speedscope_profile *profile) {
    return profile->unit ? profile->unit->nanoseconds : 0;
}

/* We write samples only if the input had no times, or was not weighed by them. */
static bool has_times(const struct reader *reader, const struct speedscope_profile *profile) {
    return nanoseconds_in(profile) && (profile->has_events || !reader->document.is_own);
}

/* A profile that was cut off before its unit cannot be weighed. */
static size_t usable_count(const struct speedscope_profile *profile) {
    return profile->is_whole || profile->has_unit ? MIN(profile->calls.count, profile->values.count)
                                                  : 0;
}

static long double length_at(const struct speedscope_profile *profile, size_t at) {
    const long double *values = profile->values.items;
    return profile->has_events ? values[at + 1] - values[at] : values[at];
}

/* Weights have six decimals, which in seconds is too few for a time that has nanoseconds. */
static bool needs_nanoseconds(const struct speedscope_profile *profile) {
    for (size_t at = 0; at + profile->has_events < usable_count(profile); at++)
        if (fabsl(remainderl(length_at(profile, at) * SECOND, MICROSECOND)) >= 0.5L)
            return true;
    return false;
}

/* Our own file is named after its event if that is one of waits. The frame of a wait shows it too.
 */
static struct span find_time_event(const struct reader *reader) {
    const struct speedscope_document *document = &reader->document;
    if (document->is_own && document->name)
        return text_of(reader, document->name - 1);
    bool is_wall = document->is_own && names_find(&document->texts, WAIT_FRAME) != NO_ID;
    return is_wall ? SPAN("wall") : SPAN("time");
}

static void survey_profiles(struct reader *reader) {
    struct speedscope_document *document = &reader->document;
    reader->first_time = LATEST_TIME;
    reader->time_unit = unit_named("seconds");
    reader->time_event = find_time_event(reader);
    bool is_too_coarse = false;
    for (size_t i = 0; i < document->profiles.count; i++) {
        const struct speedscope_profile *profile = &document->profiles.items[i];
        for (size_t at = 0; at < usable_count(profile); at++)
            document->tree.calls.items[profile->calls.items[at]].is_sampled = true;
        uint64_t unit = nanoseconds_in(profile);
        if (!unit || !usable_count(profile))
            continue;
        if (unit < reader->time_unit->nanoseconds)
            reader->time_unit = profile->unit;
        is_too_coarse |= unit == SECOND && needs_nanoseconds(profile);
        long double start = profile->has_events ? profile->values.items[0] : profile->start;
        reader->first_time = fminl(reader->first_time, start * unit);
        reader->splits_intervals |= profile->has_events;
    }
    if (is_too_coarse && reader->time_unit->nanoseconds == SECOND)
        reader->time_unit = unit_named("ns");
    const struct collector *collector = reader->collector;
    reader->needs_order = collector_needs(collector)->order || collector_needs(collector)->ranges;
    reader->splits_intervals &=
        collector_needs(collector)->slices || collector_needs(collector)->ranges;
    if (reader->splits_intervals)
        reader->time_unit = unit_named("us");
}

/* A profile may start before 0, and then all are moved. */
static uint64_t timestamp_of(const struct reader *reader, long double nanoseconds) {
    return (uint64_t)fminl(fmaxl(nanoseconds - fminl(reader->first_time, 0) + 0.5L, 0),
                           LATEST_TIME);
}

static uint32_t event_of(struct reader *reader, const struct speedscope_profile *profile) {
    if (nanoseconds_in(profile))
        return collector_event(reader->collector, reader->time_event, reader->time_unit->name);
    if (profile->strange_unit != NO_ID)
        return collector_event(reader->collector, text_of(reader, profile->strange_unit), NULL);
    const char *unit = profile->unit ? profile->unit->name : NULL;
    return collector_event(reader->collector, unit ? SPAN("space") : SPAN("count"), unit);
}

static void set_stack(struct reader *reader, struct sample *sample, uint32_t call) {
    const id_list *stack = call_tree_stack(&reader->document.tree, call);
    sample->stack = stack->items;
    sample->depth = (uint32_t)stack->count;
    sample->labels = reader->labels[call];
    sample->label_count = sample->labels != NULL;
}

static struct error *add_to_sum(struct reader *reader, uint32_t call, const struct sample *sample) {
    struct sum *sum = &reader->sums[call];
    if (!sum->is_used)
        *VECTOR_PUSH(reader->summed) = call;
    sum->is_used = true;
    sum->samples += sample->count;
    return weight_add(&sum->weight, sample->weight);
}

static struct error *add_sums(struct reader *reader, struct sample sample) {
    for (size_t i = 0; i < reader->summed.count; i++) {
        struct sum *sum = &reader->sums[reader->summed.items[i]];
        set_stack(reader, &sample, reader->summed.items[i]);
        sample.weight = sum->weight;
        sample.count = sum->samples;
        *sum = (struct sum){0};
        TRY(collector_add(reader->collector, &sample));
    }
    reader->summed.count = 0;
    return NULL;
}

/* The file does not say how many samples an entry stands for, so only --samples gives it a count.
 */
static uint64_t count_of(const struct reader *reader, const struct speedscope_profile *profile,
                         weight_t weight) {
    if (!collector_needs(reader->collector)->counts)
        return 0;
    return profile->unit ? 1 : (uint64_t)(weight / WEIGHT_ONE);
}

/* SAMPLE has all that the profile's samples have in common. */
static struct error *add_profile(struct reader *reader, const struct speedscope_profile *profile,
                                 struct sample sample) {
    const long double *values = profile->values.items, unit = nanoseconds_in(profile);
    long double scale = unit > 0 ? unit / reader->time_unit->nanoseconds : 1;
    long double now = profile->start;
    bool is_left_out =
        reader->needs_order && !collector_wants_event(reader->collector, sample.event);
    if (collector_needs(reader->collector)->counts && profile->unit &&
        (profile->has_events || reader->document.is_own) &&
        collector_wants_event(reader->collector, sample.event))
        return error_create(
            "the profile does not say how many samples it took; leave out --samples");
    for (size_t at = 0; at + profile->has_events < usable_count(profile); at++) {
        uint32_t call = profile->calls.items[at];
        long double length = length_at(profile, at);
        if (!(length >= 0 && length * scale <= UINT64_MAX)) {
            reader->bad_samples++;
            continue;
        }
        now = profile->has_events ? values[at] : now;
        sample.time = timestamp_of(reader, now * unit);
        now += length;
        reader->bad_samples += reader->is_broken[call];
        if (call == EMPTY_STACK || reader->is_broken[call])
            continue;
        /* What rounding takes from one weight goes to the stack's next, so tiny ones add up. */
        long double weight = scale == SECOND ? roundl(length * scale) : length * scale;
        long double whole = floorl(weight), *owed = &reader->owed[call];
        *owed += (weight - whole) * (long double)WEIGHT_ONE;
        long double millionths = fmaxl(roundl(*owed), 0);
        *owed -= millionths;
        sample.weight = weight_of((uint64_t)whole) + (uint64_t)millionths;
        sample.count = count_of(reader, profile, sample.weight);
        if (is_left_out) {
            events_count(collector_events(reader->collector), sample.event, sample.weight,
                         sample.count);
            continue;
        }
        if (!reader->needs_order) {
            TRY(add_to_sum(reader, call, &sample));
            continue;
        }
        set_stack(reader, &sample, call);
        sample.stack_key = call;
        struct sample part = sample;
        TRY(reader->splits_intervals && sample.has_time && profile->has_events
                ? collector_add_interval(reader->collector, &part, timestamp_of(reader, now * unit))
                : collector_add(reader->collector, &sample));
    }
    return add_sums(reader, sample);
}

static struct error *add_profiles(struct reader *reader) {
    const struct speedscope_document *document = &reader->document;
    struct collector *collector = reader->collector;
    uint64_t unmatched = 0, unclosed = 0, unitless = 0;
    bool has_left_out = false;
    if (reader->first_time < LATEST_TIME)
        collector_see_time(collector, timestamp_of(reader, reader->first_time));
    for (size_t i = 0; i < document->profiles.count; i++) {
        const struct speedscope_profile *profile = &document->profiles.items[i];
        unmatched += profile->is_whole && profile->calls.count != profile->values.count;
        if (!usable_count(profile))
            continue;
        unclosed +=
            profile->is_whole && profile->has_events && VECTOR_LAST(profile->calls) != EMPTY_STACK;
        struct sample sample = {
            .event = event_of(reader, profile),
            .has_time = has_times(reader, profile),
            .task = {.comm = text_of(reader, profile->name), .tid = -1 - (int32_t)i},
            /* The name of a file's only profile is mostly that of the file. */
            .has_task = document->profiles.count > 1 && !document->is_own,
        };
        collector_declare_events(collector, &(id_list){.items = &sample.event, .count = 1}, 0);
        TRY(add_profile(reader, profile, sample));
        unitless += !profile->unit;
        has_left_out |= !collector_wants_event(collector, sample.event);
    }
    const struct {
        uint64_t count;
        const char *what, *problem;
    } problems[] = {
        {unmatched, "profile", "with unequal numbers of samples and weights; kept those in pairs"},
        {unclosed, "profile", "with frames that never close; ended them at the last event"},
        {has_left_out && !events_are_chosen(collector_events(collector)) ? unitless : 0, "profile",
         "with no known unit cannot be added to the others; choose with --event"},
        {document->bad_events, "event", "incomplete, out of order, or closing the wrong frame"},
        {reader->bad_samples, "sample", "skipped for an unknown frame or an impossible weight"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(problems); i++)
        if (problems[i].count)
            messages_warn(reader->input->messages, "%s: %" PRIu64 " %s%s %s", reader->input->name,
                          problems[i].count, problems[i].what, plural(problems[i].count),
                          problems[i].problem);
    return NULL;
}

static struct error *read_file(struct reader *reader) {
    struct speedscope_document *document = &reader->document;
    TRY(speedscope_document_read(document, reader->input));
    bool has_samples = document->profiles.count && usable_count(&document->profiles.items[0]);
    TRY(json_report_stop(&document->stop, document->has_all_frames && has_samples, reader->input));
    if (!document->has_all_frames)
        return error_create("not a speedscope file: it has no `shared.frames`");
    locate_calls(reader);
    survey_profiles(reader);
    TRY(call_tree_measure(&document->tree, MAX_FRAMES));
    reader->sums = xcalloc(document->tree.calls.count, sizeof *reader->sums);
    reader->owed = xcalloc(document->tree.calls.count, sizeof *reader->owed);
    return add_profiles(reader);
}

struct error *speedscope_read(struct input *input, struct collector *collector) {
    struct reader reader = {.input = input, .collector = collector};
    struct error *error = read_file(&reader);
    speedscope_document_deinit(&reader.document);
    free(reader.is_broken);
    free(reader.labels);
    free(reader.sums);
    free(reader.owed);
    free(reader.summed.items);
    return error;
}

bool speedscope_recognise(struct span start, bool whole) {
    (void)whole;
    return speedscope_document_recognise(start);
}
