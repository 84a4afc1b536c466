#include "collapse/readers/pprof/stacks.h"

#include <stdlib.h>

#include "collapse/locations/space.h"

/* The module is NULL for id 0, which means none. */
static struct mapping mapping_of(struct pprof_stacks *stacks, uint64_t id) {
    struct pprof_message *message = stacks->message;
    uint64_t numbers[PROTOBUF_MOST_NUMBERS];
    if (!id || !protobuf_numbers(pprof_part(message, PROFILE_MAPPING, id), numbers))
        return (struct mapping){0};
    struct span path = pprof_string(message, numbers[MAPPING_FILE]);
    struct module model = {
        .identity = {
            .build_id = build_id_parse(pprof_string(message, numbers[MAPPING_BUILD_ID])),
            .is_main = id_map_find(&message->lists[PROFILE_MAPPING].ids, id) == 0,
        }};
    model.kind = span_starts(path, SPAN("[")) || !(path.size || model.identity.is_main)
                     ? MODULE_NAMELESS
                     : MODULE_FILE;
    return (struct mapping){
        .bias = numbers[MAPPING_START] - numbers[MAPPING_OFFSET],
        .module = modules_intern(&collector_locations(stacks->collector)->modules, path, model)};
}

/* FRAME holds what the lines of a location have in common. */
static struct raw_frame frame_of_line(struct pprof_message *message, struct span line,
                                      struct raw_frame frame) {
    uint64_t numbers[PROTOBUF_MOST_NUMBERS], function[PROTOBUF_MOST_NUMBERS];
    message->dangling |= !protobuf_numbers(line, numbers);
    protobuf_numbers(numbers[LINE_FUNCTION]
                         ? pprof_part(message, PROFILE_FUNCTION, numbers[LINE_FUNCTION])
                         : SPAN(""),
                     function);
    struct span system_name = pprof_string(message, function[FUNCTION_SYSTEM_NAME]);
    struct span name = pprof_string(message, function[FUNCTION_NAME]);
    struct span text = system_name.size ? system_name : name;
    if (message->is_own && !span_find(text, ';') && !span_find(text, '\n')) {
        /* The name is finished, so no option may tag it or take it for the kernel's. */
        frame = (struct raw_frame){.kind = RAW_TEXT, .function = text, .module = frame.module};
    } else {
        frame.function = name.size ? name : system_name;
    }
    frame.file = pprof_string(message, function[FUNCTION_FILE]);
    frame.line = (uint32_t)numbers[LINE_NUMBER];
    frame.has_line = frame.file.size > 0;
    return frame;
}

static uint32_t add_location(struct pprof_stacks *stacks, struct span bytes) {
    struct locations *locations = collector_locations(stacks->collector);
    uint64_t numbers[PROTOBUF_MOST_NUMBERS];
    protobuf_numbers(bytes, numbers);
    struct mapping mapping = mapping_of(stacks, numbers[LOCATION_MAPPING]);
    struct raw_frame common = {.module =
                                   span_of(mapping.module ? mapping.module->identity.path : ""),
                               .address = numbers[LOCATION_ADDRESS]};
    common.space = space_of_module(common.module);
    size_t lines = 0;
    struct protobuf_field field;
    for (struct span rest = bytes; protobuf_next(&rest, &field);)
        lines += field.number == LOCATION_LINE;
    if (!lines)
        return locations_add_mapped(locations, mapping.module ? &mapping : NULL, common.address,
                                    common.space == SPACE_KERNEL ? ADDRESS_KERNEL : 0);
    stacks->frames.count = 0;
    while (protobuf_next(&bytes, &field)) {
        if (field.number != LOCATION_LINE)
            continue;
        common.inlined = --lines > 0;
        struct raw_frame frame = frame_of_line(stacks->message, field.bytes, common);
        if (stacks->keep_inlined || !common.inlined)
            *VECTOR_PUSH(stacks->frames) = raw_frames_intern(&locations->given_frames, &frame);
    }
    struct given_location head = {.count = (uint32_t)stacks->frames.count};
    return locations_add_given(locations, &head, stacks->frames.items);
}

void pprof_stacks_load(struct pprof_stacks *stacks) {
    const struct part_list *locations = &stacks->message->lists[PROFILE_LOCATION];
    for (size_t i = 0; i < locations->parts.count; i++)
        *VECTOR_PUSH(stacks->locations) = add_location(stacks, locations->parts.items[i]);
}

void pprof_stacks_deinit(struct pprof_stacks *stacks) {
    free(stacks->locations.items);
    free(stacks->frames.items);
}

bool pprof_stacks_find(const struct pprof_stacks *stacks, const number_list *ids, id_list *stack) {
    const struct part_list *list = &stacks->message->lists[PROFILE_LOCATION];
    stack->count = MIN(ids->count, MAX_FRAMES + 1);
    uint32_t *to = VECTOR_RESERVE(*stack, stack->count);
    for (size_t at = 0; at < stack->count; at++) {
        uint32_t position = part_list_find(list, ids->items[ids->count - 1 - at]);
        if (position == NO_ID)
            return false;
        to[at] = stacks->locations.items[position];
    }
    return true;
}
