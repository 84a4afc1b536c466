#include "collapse/readers/pprof/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/readers/pprof/pruning.h"
#include "collapse/readers/pprof/stacks.h"
#include "lib/profile/unit.h"

/* A type of a diff has negative values. Each sign is then an event, as their sum is no amount. */
struct type {
    struct span name;
    uint32_t event;
    uint32_t negative_event;
    bool has_negatives;
    bool counts_all;   /* Its values are the numbers of samples behind those of other types. */
    size_t counted_by; /* The type that has its numbers of samples, or SIZE_MAX. */
};

struct reader {
    struct collector *collector;
    struct series *series;
    struct pprof_message message;
    struct pprof_stacks stacks;
    struct pruning pruning;

    VECTOR(struct type) types;
    size_t last_counter; /* The last type so far that counts all, or SIZE_MAX. */
    id_list events;
    struct damage damage;

    /* Of the sample being read. */
    number_list location_ids;
    number_list values;
    id_list stack;
    VECTOR(struct span) label_parts;
    VECTOR(struct label) labels;
    struct buffer digits;
};

/* As `samples`, `sample`, `cpu-samples` and `cycles_sample` do. */
static bool names_samples(struct span word) {
    span_eat_end(&word, SPAN("s"));
    return (span_eat_end(&word, SPAN("sample")) || span_eat_end(&word, SPAN("Sample"))) &&
           !is_letter(span_last(word));
}

/* Our name for the unit of a sample type, which the caller frees, or NULL if it is not known. */
static char *unit_of(struct span type, struct span unit) {
    const struct unit *known = unit_with_long_name(unit);
    bool is_count = span_equal(unit, SPAN("count")) || !unit.size;
    /* Files that we wrote say either of these. */
    if (span_equal(is_count ? type : unit, SPAN(UNKNOWN_UNIT_WORD)) ||
        span_equal(unit, SPAN("unknown")))
        return NULL;
    if (is_count || names_samples(unit))
        unit = names_samples(is_count ? type : unit) ? SPAN("samples")
               : span_ends(type, SPAN("objects"))    ? SPAN("objects")
                                                     : SPAN("events");
    return known ? xasprintf("%s", known->name) : xstrndup(unit.data, unit.size);
}

static void find_negatives(struct reader *reader) {
    const struct part_list *samples = &reader->message.lists[PROFILE_SAMPLE];
    while (reader->types.count < reader->message.lists[PROFILE_SAMPLE_TYPE].parts.count)
        *VECTOR_PUSH(reader->types) = (struct type){0};
    for (size_t i = 0; i < samples->parts.count; i++) {
        struct span sample = samples->parts.items[i];
        reader->values.count = 0;
        for (struct protobuf_field field; protobuf_next(&sample, &field);)
            if (field.number == SAMPLE_VALUE && !protobuf_append_numbers(&field, &reader->values))
                break;
        for (size_t at = 0; at < MIN(reader->values.count, reader->types.count); at++)
            reader->types.items[at].has_negatives |= reader->values.items[at] > INT64_MAX;
    }
}

/* A heap profile with a duration or a negative value is a difference, and those do add up. */
static bool is_snapshot(struct reader *reader) {
    struct pprof_message *message = &reader->message;
    bool is_heap = false;
    for (size_t at = 0; at < reader->types.count; at++) {
        uint64_t numbers[PROTOBUF_MOST_NUMBERS];
        if (reader->types.items[at].has_negatives ||
            !protobuf_numbers(message->lists[PROFILE_SAMPLE_TYPE].parts.items[at], numbers))
            return false;
        struct span name = pprof_string(message, numbers[TYPE_NAME]);
        is_heap |= span_starts(name, SPAN("inuse_")) || span_equal(name, SPAN("alloc_space")) ||
                   span_equal(name, SPAN("alloc_objects"));
    }
    return is_heap && !message->duration;
}

static uint32_t add_event(struct reader *reader, struct span name, const char *ending,
                          const char *unit) {
    char *whole = xasprintf("%.*s%s", SPAN_ARGS(name), ending);
    *VECTOR_PUSH(reader->events) = collector_event(reader->collector, span_of(whole), unit);
    free(whole);
    return VECTOR_LAST(reader->events);
}

/* A type that counts samples does so for those after it, and the first also for those before. */
static void add_type(struct reader *reader, size_t at) {
    struct pprof_message *message = &reader->message;
    struct type *types = reader->types.items, *type = &types[at];
    uint64_t numbers[PROTOBUF_MOST_NUMBERS];
    message->dangling |=
        !protobuf_numbers(message->lists[PROFILE_SAMPLE_TYPE].parts.items[at], numbers);
    struct span name = type->name = pprof_string(message, numbers[TYPE_NAME]);
    char *unit = unit_of(name, pprof_string(message, numbers[TYPE_UNIT]));
    if (message->is_own && span_equal(name, SPAN(UNKNOWN_UNIT_WORD)))
        name = SPAN("");
    type->event = add_event(reader, name, type->has_negatives ? "-positive" : "", unit);
    if (type->has_negatives)
        type->negative_event = add_event(reader, name, "-negative", unit);

    bool is_samples = unit && strcmp(unit, "samples") == 0;
    bool may_be_samples = is_samples || !unit ||
                          (!message->is_own && reader->types.count == 1 && !strcmp(unit, "events"));
    type->counts_all = is_samples && (!message->is_own || span_equal(name, SPAN("samples")));
    if (type->counts_all && reader->last_counter == SIZE_MAX)
        for (size_t earlier = 0; earlier < at; earlier++)
            types[earlier].counted_by = MIN(types[earlier].counted_by, at);
    reader->last_counter = type->counts_all ? at : reader->last_counter;
    type->counted_by =
        may_be_samples && collector_needs(reader->collector)->counts ? at : reader->last_counter;
    free(unit);
}

static struct error *declare_types(struct reader *reader) {
    struct pprof_message *message = &reader->message;
    struct collector *collector = reader->collector;
    size_t count = message->lists[PROFILE_SAMPLE_TYPE].parts.count, position = 0;
    find_negatives(reader);
    const struct type *preferred = &VECTOR_LAST(reader->types);
    for (size_t i = 0; i < count; i++) {
        add_type(reader, i);
        if (message->default_type &&
            span_equal(reader->types.items[i].name, pprof_string(message, message->default_type)))
            preferred = &reader->types.items[i];
    }
    while (reader->events.items[position] != preferred->event)
        position++;
    collector_declare_events(collector, &reader->events, position);
    if (!collector_needs(collector)->stacks)
        return NULL;
    if (preferred->has_negatives && !events_are_chosen(collector_events(collector)))
        return error_create("this is a difference of two profiles, with negative values; give "
                            "--event %.*s-positive or %.*s-negative, or give both profiles to "
                            "difffold",
                            SPAN_ARGS(preferred->name), SPAN_ARGS(preferred->name));
    for (size_t i = 0; i < count && collector_needs(collector)->counts; i++) {
        const struct type *type = &reader->types.items[i];
        if (type->counted_by == SIZE_MAX &&
            (collector_wants_event(collector, type->event) ||
             (type->has_negatives && collector_wants_event(collector, type->negative_event))))
            return error_create("the profile does not say how many samples it took; leave out "
                                "--samples, and see --list for what it counts");
    }
    return NULL;
}

/* Returns false if the sample is malformed. Its labels are left for parse_labels. */
static bool split_sample(struct reader *reader, struct span sample) {
    reader->location_ids.count = reader->values.count = reader->label_parts.count = 0;
    bool valid = true;
    for (struct protobuf_field field; valid && protobuf_next(&sample, &field);) {
        if (field.number == SAMPLE_LOCATION)
            valid = protobuf_append_numbers(&field, &reader->location_ids);
        else if (field.number == SAMPLE_VALUE)
            valid = protobuf_append_numbers(&field, &reader->values);
        else if (field.number == SAMPLE_LABEL && collector_needs(reader->collector)->labels)
            *VECTOR_PUSH(reader->label_parts) = field.bytes;
    }
    return valid && !sample.size;
}

/* Returns false if a label is malformed, or refers to a string that is not there. */
static bool parse_labels(struct reader *reader) {
    enum { LONGEST_NUMBER = sizeof "-9223372036854775808" };
    struct pprof_message *message = &reader->message;
    reader->labels.count = 0;
    message->dangling = false;
    for (size_t i = 0; i < reader->label_parts.count; i++) {
        uint64_t numbers[PROTOBUF_MOST_NUMBERS];
        message->dangling |= !protobuf_numbers(reader->label_parts.items[i], numbers);
        struct label label = {.key = pprof_string(message, numbers[LABEL_KEY])};
        if (numbers[LABEL_TEXT]) {
            label.value = pprof_string(message, numbers[LABEL_TEXT]);
        } else if (numbers[LABEL_NUMBER] || numbers[LABEL_UNIT]) {
            char *digits =
                buffer_reserve(&reader->digits, reader->label_parts.count * LONGEST_NUMBER) +
                i * LONGEST_NUMBER;
            snprintf(digits, LONGEST_NUMBER, "%" PRId64, (int64_t)numbers[LABEL_NUMBER]);
            label.value = span_of(digits);
            label.unit = pprof_string(message, numbers[LABEL_UNIT]);
        } else {
            /* An empty text and a bare 0 look alike, and pprof discards both. */
            continue;
        }
        *VECTOR_PUSH(reader->labels) = label;
    }
    return !message->dangling;
}

static uint64_t magnitude_of(uint64_t value) {
    return value > INT64_MAX ? -value : value;
}

static struct error *add_values(struct reader *reader) {
    const number_list *values = &reader->values;
    struct sample sample = {.stack = reader->stack.items,
                            .depth = (uint32_t)reader->stack.count,
                            .labels = reader->labels.items,
                            .label_count = (uint32_t)reader->labels.count};
    /* In our own files a stack may weigh nothing, but not because it is of another type. */
    bool keeps_zero = reader->message.is_own;
    for (size_t at = 0; at < values->count; at++)
        keeps_zero &= reader->types.items[at].counts_all || !values->items[at];
    for (size_t at = 0; at < values->count; at++) {
        const struct type *type = &reader->types.items[at];
        sample.event = values->items[at] > INT64_MAX ? type->negative_event : type->event;
        sample.weight = weight_of(magnitude_of(values->items[at]));
        sample.count =
            type->counted_by == SIZE_MAX ? 0 : magnitude_of(values->items[type->counted_by]);
        if (sample.weight || keeps_zero)
            TRY(series_add(reader->series, &sample));
    }
    return NULL;
}

static struct error *add_samples(struct reader *reader) {
    const struct part_list *samples = &reader->message.lists[PROFILE_SAMPLE];
    for (size_t i = 0; i < samples->parts.count; i++) {
        struct span sample = samples->parts.items[i];
        uint64_t offset = (uint64_t)(sample.data - reader->message.bytes.data);
        if (!split_sample(reader, sample) || reader->values.count != reader->types.count ||
            !pprof_stacks_find(&reader->stacks, &reader->location_ids, &reader->stack))
            damage_add(&reader->damage, offset,
                       "a sample does not fit the profile's types and locations");
        else if (!parse_labels(reader))
            damage_add(&reader->damage, offset, "a sample has a label that is cut off or damaged");
        else
            TRY(add_values(reader));
    }
    return NULL;
}

/* The input is finished here, because naming its stacks needs the patterns. */
static struct error *prune(struct reader *reader, const struct input *input) {
    collector_end_stacks_at(reader->collector, (struct stack_end){.test = pruning_drops,
                                                                  .context = &reader->pruning,
                                                                  .spares_root = true});
    struct error *error = collector_restart_input(reader->collector, input);
    if (!error)
        return reader->pruning.error;
    error_destroy(reader->pruning.error);
    return error;
}

static struct error *fold_message(struct reader *reader, struct input *input) {
    TRY(pprof_message_read(&reader->message, input));
    TRY(declare_types(reader));
    if (collector_needs(reader->collector)->stacks)
        pruning_init(&reader->pruning, &reader->message, input);
    /* An inlined call can end a stack even where it is not shown. */
    reader->stacks.keep_inlined |= reader->pruning.is_used;
    pprof_stacks_load(&reader->stacks);
    if (reader->message.dangling)
        return error_create("the pprof profile is cut off or damaged: it refers to names that it "
                            "lacks; fetch it again");
    if (reader->pruning.is_used && reader->series->has_several)
        return error_create("heap profiles with drop_frames make no series, and snapshots are not "
                            "added up; give one, or compare two with difffold");
    if (is_snapshot(reader))
        TRY(series_start_snapshot(reader->series, &reader->events,
                                  (struct snapshot_origin){.date = reader->message.time}));
    TRY(add_samples(reader));
    TRY(series_end_snapshot(reader->series));
    damage_report_records(&reader->damage, input->messages, input->name);
    return reader->pruning.is_used ? prune(reader, input) : NULL;
}

bool pprof_is_snapshot(struct input *input, uint64_t *order) {
    struct reader reader = {0};
    struct error *error = pprof_message_read(&reader.message, input);
    if (!error)
        find_negatives(&reader);
    bool result = !error && is_snapshot(&reader);
    if (reader.message.time)
        *order = reader.message.time;
    error_destroy(error);
    free(reader.types.items);
    free(reader.values.items);
    pprof_message_deinit(&reader.message);
    return result;
}

struct error *pprof_read(struct input *input, struct series *series) {
    struct collector *collector = series->collector;
    struct reader reader = {
        .collector = collector,
        .series = series,
        .stacks = {.collector = collector,
                   .message = &reader.message,
                   .keep_inlined = locations_keep_inlined(collector_locations(collector))},
        .last_counter = SIZE_MAX,
    };
    struct error *error = fold_message(&reader, input);
    free(reader.types.items);
    free(reader.events.items);
    free(reader.location_ids.items);
    free(reader.values.items);
    free(reader.stack.items);
    free(reader.label_parts.items);
    free(reader.labels.items);
    buffer_deinit(&reader.digits);
    pruning_deinit(&reader.pruning);
    pprof_stacks_deinit(&reader.stacks);
    pprof_message_deinit(&reader.message);
    return error;
}

bool pprof_recognise(struct span start, bool whole) {
    (void)whole;
    return pprof_message_recognise(start);
}
