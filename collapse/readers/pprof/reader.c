#include "collapse/readers/pprof/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/locations/space.h"
#include "collapse/readers/pprof/message.h"

struct reader {
    struct collector *collector;
    struct locations *locations;
    bool keep_inlined;
    struct pprof_message message;

    id_list events;    /* By sample type. */
    size_t count_type; /* The type that counts samples, or SIZE_MAX. */
    id_list frames;    /* Of each location in turn, leaf first. */
    id_list ends;
    uint64_t negative;
    struct damage damage;
};

static void declare_types(struct reader *reader) {
    struct pprof_message *message = &reader->message;
    const struct part_list *types = &message->lists[PROFILE_SAMPLE_TYPE];
    size_t preferred = types->parts.count - 1;
    for (size_t i = 0; i < types->parts.count; i++) {
        uint64_t numbers[PROTOBUF_MOST_NUMBERS];
        message->dangling |= !protobuf_numbers(types->parts.items[i], numbers);
        struct span name = pprof_string(message, numbers[TYPE_NAME]);
        char *unit = pprof_unit_to_ours(pprof_string(message, numbers[TYPE_UNIT]), name);
        *VECTOR_PUSH(reader->events) = collector_event(
            reader->collector, name, strcmp(unit, PPROF_UNKNOWN_UNIT) == 0 ? NULL : unit);
        reader->count_type = strcmp(unit, "samples") == 0 ? i : reader->count_type;
        if (message->default_type && span_equal(name, pprof_string(message, message->default_type)))
            preferred = i;
        free(unit);
    }
    collector_declare_events(reader->collector, &reader->events, preferred);
}

static struct build_id parse_build_id(struct span text) {
    struct build_id id = {0};
    for (uint64_t byte;
         span_all(text, is_hex_digit) && id.size < MIN(text.size / 2, sizeof id.bytes);)
        if (span_to_hex((struct span){text.data + 2 * id.size, 2}, &byte))
            id.bytes[id.size++] = (uint8_t)byte;
    return id;
}

/* The module is NULL for id 0, which means none. */
static struct mapping mapping_of(struct reader *reader, uint64_t id) {
    struct pprof_message *message = &reader->message;
    uint64_t numbers[PROTOBUF_MOST_NUMBERS];
    if (!id || !protobuf_numbers(pprof_part(message, PROFILE_MAPPING, id), numbers))
        return (struct mapping){0};
    struct span path = pprof_string(message, numbers[MAPPING_FILE]);
    struct module model = {
        .identity = {
            .build_id = parse_build_id(pprof_string(message, numbers[MAPPING_BUILD_ID])),
            .is_main = id_map_find(&message->lists[PROFILE_MAPPING].ids, id) == 0,
        }};
    model.kind = span_starts(path, SPAN("[")) || !(path.size || model.identity.is_main)
                     ? MODULE_NAMELESS
                     : MODULE_FILE;
    return (struct mapping){.bias = numbers[MAPPING_START] - numbers[MAPPING_OFFSET],
                            .module = modules_intern(&reader->locations->modules, path, model)};
}

static void add_line(struct reader *reader, struct span line, struct frame frame) {
    struct pprof_message *message = &reader->message;
    uint64_t numbers[PROTOBUF_MOST_NUMBERS], function[PROTOBUF_MOST_NUMBERS];
    message->dangling |= !protobuf_numbers(line, numbers);
    protobuf_numbers(numbers[LINE_FUNCTION]
                         ? pprof_part(message, PROFILE_FUNCTION, numbers[LINE_FUNCTION])
                         : SPAN(""),
                     function);
    struct span system_name = pprof_string(message, function[FUNCTION_SYSTEM_NAME]);
    if (message->is_own && !span_find(system_name, ';') && !span_find(system_name, '\n')) {
        frame = frame_of_text(system_name);
    } else {
        frame.function =
            function[FUNCTION_NAME] ? pprof_string(message, function[FUNCTION_NAME]) : system_name;
        frame.file = pprof_string(message, function[FUNCTION_FILE]);
        frame.line = (uint32_t)numbers[LINE_NUMBER];
        frame.has_line = frame.file.size > 0;
    }
    *VECTOR_PUSH(reader->frames) = locations_add_frame(reader->locations, frame);
}

static void add_location(struct reader *reader, struct span location) {
    uint64_t numbers[PROTOBUF_MOST_NUMBERS];
    protobuf_numbers(location, numbers);
    struct mapping mapping = mapping_of(reader, numbers[LOCATION_MAPPING]);
    struct frame frame = {.module = span_of(mapping.module ? mapping.module->identity.path : ""),
                          .address = numbers[LOCATION_ADDRESS]};
    frame.space = space_of_module(frame.module);
    size_t start = reader->frames.count, lines = 0;
    struct protobuf_field field;
    for (struct span rest = location; protobuf_next(&rest, &field);)
        lines += field.number == LOCATION_LINE;
    while (protobuf_next(&location, &field)) {
        frame.inlined = lines > 1;
        lines -= field.number == LOCATION_LINE;
        if (field.number == LOCATION_LINE && (reader->keep_inlined || !frame.inlined))
            add_line(reader, field.bytes, frame);
    }
    if (reader->frames.count == start)
        *VECTOR_PUSH(reader->frames) =
            locations_add_mapped(reader->locations, mapping.module ? &mapping : NULL, frame.address,
                                 frame.space == SPACE_KERNEL ? ADDRESS_KERNEL : 0);
    *VECTOR_PUSH(reader->ends) = (uint32_t)reader->frames.count;
}

/* Replaces STACK with the frames of the locations, root first. */
static bool find_frames(const struct reader *reader, const number_list *locations, id_list *stack) {
    stack->count = 0;
    for (size_t i = locations->count; i-- && stack->count <= MAX_FRAMES;) {
        uint32_t id =
            id_map_find(&reader->message.lists[PROFILE_LOCATION].ids, locations->items[i]);
        if (id == NO_ID)
            return false;
        for (uint32_t at = reader->ends.items[id]; at > (id ? reader->ends.items[id - 1] : 0);)
            *VECTOR_PUSH(*stack) = reader->frames.items[--at];
    }
    return true;
}

static struct error *add_values(struct reader *reader, const number_list *values,
                                const id_list *stack) {
    struct sample sample = {.stack = stack->items, .depth = (uint32_t)stack->count};
    if (reader->count_type != SIZE_MAX && values->items[reader->count_type] <= INT64_MAX)
        sample.count = values->items[reader->count_type];
    for (size_t type = 0; type < values->count; type++) {
        sample.event = reader->events.items[type];
        sample.weight = weight_of(values->items[type]);
        if (values->items[type] > INT64_MAX)
            reader->negative += collector_wants_event(reader->collector, sample.event);
        else if (sample.weight || reader->message.is_own)
            TRY(collector_add(reader->collector, &sample));
    }
    return NULL;
}

static struct error *add_samples(struct reader *reader) {
    const struct part_list *samples = &reader->message.lists[PROFILE_SAMPLE];
    number_list locations = {0}, values = {0};
    id_list stack = {0};
    struct error *error = NULL;
    for (size_t i = 0; i < samples->parts.count && !error; i++) {
        struct span sample = samples->parts.items[i];
        if (protobuf_repeated(sample, SAMPLE_LOCATION, &locations) &&
            protobuf_repeated(sample, SAMPLE_VALUE, &values) && values.count &&
            values.count == reader->events.count && find_frames(reader, &locations, &stack))
            error = add_values(reader, &values, &stack);
        else
            damage_add(&reader->damage, (uint64_t)(sample.data - reader->message.bytes.data),
                       "a sample does not fit the profile's types and locations");
    }
    free(locations.items);
    free(values.items);
    free(stack.items);
    return error;
}

static struct error *fold_message(struct reader *reader, struct input *input) {
    TRY(pprof_message_read(&reader->message, input));
    declare_types(reader);
    const struct part_list *locations = &reader->message.lists[PROFILE_LOCATION];
    for (size_t i = 0; i < locations->parts.count; i++)
        add_location(reader, locations->parts.items[i]);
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
    return NULL;
}

struct error *pprof_read(struct input *input, struct collector *collector, bool keep_inlined) {
    struct reader reader = {
        .collector = collector,
        .locations = collector_locations(collector),
        .keep_inlined = keep_inlined,
        .count_type = SIZE_MAX,
    };
    struct error *error = fold_message(&reader, input);
    free(reader.events.items);
    free(reader.frames.items);
    free(reader.ends.items);
    pprof_message_deinit(&reader.message);
    return error;
}

bool pprof_recognise(struct span start, bool whole) {
    (void)whole;
    return pprof_message_recognise(start);
}
