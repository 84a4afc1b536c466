#include "collapse/readers/pprof/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/readers/pprof/pruning.h"
#include "collapse/readers/pprof/stacks.h"
#include "lib/profile/unit.h"

struct reader {
    struct collector *collector;
    struct pprof_message message;
    struct pprof_stacks stacks;
    struct pruning pruning;

    id_list events;    /* By sample type. */
    size_t count_type; /* The type that counts samples, or SIZE_MAX. */
    uint64_t negative;
    struct damage damage;

    /* Of the sample being read. */
    number_list location_ids;
    number_list values;
    id_list stack;
    VECTOR(struct span) label_parts;
    VECTOR(struct label) labels;
    struct buffer digits;
};

/* Our name for the unit of a sample type, which the caller frees, or NULL if it is not known. */
static char *unit_of(struct span type, struct span unit) {
    const struct unit *known = unit_with_long_name(unit);
    bool is_count = span_equal(unit, SPAN("count")) || !unit.size;
    /* Files that we wrote say either of these. */
    if (span_equal(is_count ? type : unit, SPAN(UNKNOWN_UNIT_WORD)) ||
        span_equal(unit, SPAN("unknown")))
        return NULL;
    if (is_count)
        unit = span_ends(type, SPAN("objects"))    ? SPAN("objects")
               : span_equal(type, SPAN("samples")) ? type
                                                   : SPAN("events");
    return known ? xasprintf("%s", known->name) : xstrndup(unit.data, unit.size);
}

static void declare_types(struct reader *reader) {
    struct pprof_message *message = &reader->message;
    const struct part_list *types = &message->lists[PROFILE_SAMPLE_TYPE];
    size_t preferred = types->parts.count - 1;
    for (size_t i = 0; i < types->parts.count; i++) {
        uint64_t numbers[PROTOBUF_MOST_NUMBERS];
        message->dangling |= !protobuf_numbers(types->parts.items[i], numbers);
        struct span name = pprof_string(message, numbers[TYPE_NAME]);
        char *unit = unit_of(name, pprof_string(message, numbers[TYPE_UNIT]));
        bool is_nameless = message->is_own && span_equal(name, SPAN(UNKNOWN_UNIT_WORD));
        *VECTOR_PUSH(reader->events) =
            collector_event(reader->collector, is_nameless ? SPAN("") : name, unit);
        if (unit && strcmp(unit, "samples") == 0 &&
            (!message->is_own || span_equal(name, SPAN("samples"))))
            reader->count_type = i;
        if (message->default_type && span_equal(name, pprof_string(message, message->default_type)))
            preferred = i;
        free(unit);
    }
    collector_declare_events(reader->collector, &reader->events, preferred);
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

static struct error *add_values(struct reader *reader) {
    const number_list *values = &reader->values;
    struct sample sample = {.stack = reader->stack.items,
                            .depth = (uint32_t)reader->stack.count,
                            .labels = reader->labels.items,
                            .label_count = (uint32_t)reader->labels.count};
    if (reader->count_type != SIZE_MAX && values->items[reader->count_type] <= INT64_MAX)
        sample.count = values->items[reader->count_type];
    /* In our own files a stack may weigh nothing, but not because it is of another type. */
    bool keeps_zero = reader->message.is_own;
    for (size_t type = 0; type < values->count; type++)
        keeps_zero &= type == reader->count_type || !values->items[type];
    for (size_t type = 0; type < values->count; type++) {
        sample.event = reader->events.items[type];
        sample.weight = weight_of(values->items[type]);
        if (values->items[type] > INT64_MAX)
            reader->negative += collector_wants_event(reader->collector, sample.event);
        else if (sample.weight || keeps_zero)
            TRY(collector_add(reader->collector, &sample));
    }
    return NULL;
}

static struct error *add_samples(struct reader *reader) {
    const struct part_list *samples = &reader->message.lists[PROFILE_SAMPLE];
    for (size_t i = 0; i < samples->parts.count; i++) {
        struct span sample = samples->parts.items[i];
        uint64_t offset = (uint64_t)(sample.data - reader->message.bytes.data);
        if (!split_sample(reader, sample) || reader->values.count != reader->events.count ||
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
    declare_types(reader);
    if (collector_needs(reader->collector)->stacks)
        pruning_init(&reader->pruning, &reader->message, input);
    /* An inlined call can end a stack even where it is not shown. */
    reader->stacks.keep_inlined |= reader->pruning.is_used;
    pprof_stacks_load(&reader->stacks);
    if (reader->message.dangling)
        return error_create("the pprof profile is cut off or damaged: it refers to names that it "
                            "lacks; fetch it again");
    TRY(add_samples(reader));
    damage_report_records(&reader->damage, input->messages, input->name);
    if (reader->negative)
        messages_warn(input->messages,
                      "%s: skipped %" PRIu64
                      " negative value%s, which a diff has and folded text cannot; "
                      "fold both profiles and use difffold",
                      input->name, reader->negative, plural(reader->negative));
    return reader->pruning.is_used ? prune(reader, input) : NULL;
}

struct error *pprof_read(struct input *input, struct collector *collector) {
    struct reader reader = {
        .collector = collector,
        .stacks = {.collector = collector,
                   .message = &reader.message,
                   .keep_inlined = locations_keep_inlined(collector_locations(collector))},
        .count_type = SIZE_MAX,
    };
    struct error *error = fold_message(&reader, input);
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
