#include "collapse/readers/pprof/stacks.h"

#include <stdlib.h>

#include "collapse/locations/resolve.h"
#include "collapse/locations/space.h"

static struct build_id parse_build_id(struct span text) {
    struct build_id id = {0};
    for (uint64_t byte;
         span_all(text, is_hex_digit) && id.size < MIN(text.size / 2, sizeof id.bytes);)
        if (span_to_hex((struct span){text.data + 2 * id.size, 2}, &byte))
            id.bytes[id.size++] = (uint8_t)byte;
    return id;
}

/* The module is NULL for id 0, which means none. */
static struct mapping mapping_of(struct pprof_stacks *stacks, uint64_t id) {
    struct pprof_message *message = stacks->message;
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
    if (message->is_own && !span_find(system_name, ';') && !span_find(system_name, '\n')) {
        /* The name is finished, so no option may tag it or take it for the kernel's. */
        frame =
            (struct raw_frame){.kind = RAW_TEXT, .function = system_name, .module = frame.module};
    } else {
        frame.function =
            function[FUNCTION_NAME] ? pprof_string(message, function[FUNCTION_NAME]) : system_name;
    }
    frame.file = pprof_string(message, function[FUNCTION_FILE]);
    frame.line = (uint32_t)numbers[LINE_NUMBER];
    frame.has_line = frame.file.size > 0;
    return frame;
}

/* Lines come leaf first. A dropped function that was inlined takes the later ones with it. */
static enum ending add_lines(struct pprof_stacks *stacks, struct raw_frame common) {
    enum ending ending = GOES_ON;
    for (size_t at = stacks->lines.count; at--;) {
        common.inlined = at + 1 < stacks->lines.count;
        struct raw_frame frame = frame_of_line(stacks->message, stacks->lines.items[at], common);
        if (ending == GOES_ON && pruning_drops(&stacks->pruning, frame.function))
            ending = common.inlined ? ENDS_AFTER : ENDS_BEFORE;
        if (ending != ENDS_AFTER && (stacks->keep_inlined || !common.inlined))
            *VECTOR_PUSH(stacks->frames) =
                locations_add_frame(collector_locations(stacks->collector), frame);
    }
    return ending;
}

static void add_location(struct pprof_stacks *stacks, struct span bytes) {
    uint64_t numbers[PROTOBUF_MOST_NUMBERS];
    protobuf_numbers(bytes, numbers);
    struct mapping mapping = mapping_of(stacks, numbers[LOCATION_MAPPING]);
    struct raw_frame frame = {.module =
                                  span_of(mapping.module ? mapping.module->identity.path : ""),
                              .address = numbers[LOCATION_ADDRESS]};
    frame.space = space_of_module(frame.module);
    stacks->lines.count = 0;
    for (struct protobuf_field field; protobuf_next(&bytes, &field);)
        if (field.number == LOCATION_LINE)
            *VECTOR_PUSH(stacks->lines) = field.bytes;
    struct pprof_location location = {.frames.first = (uint32_t)stacks->frames.count};
    location.ending = add_lines(stacks, frame);
    if (!stacks->lines.count)
        *VECTOR_PUSH(stacks->frames) = locations_add_mapped(
            collector_locations(stacks->collector), mapping.module ? &mapping : NULL, frame.address,
            frame.space == SPACE_KERNEL ? ADDRESS_KERNEL : 0);
    location.frames.count = (uint32_t)stacks->frames.count - location.frames.first;
    *VECTOR_PUSH(stacks->locations) = location;
}

/* As add_lines does, for the frames that were found for the location's address. */
static void prune_address(struct pprof_stacks *stacks, struct pprof_location *location,
                          struct id_range found) {
    const struct locations *locations = collector_locations(stacks->collector);
    const uint32_t *leaf_first = locations->resolved.items + found.first;
    uint32_t kept = 0;
    while (kept < found.count &&
           !pruning_drops(
               &stacks->pruning,
               raw_frames_get(&locations->frames, leaf_first[found.count - 1 - kept]).function))
        kept++;
    if (kept == found.count)
        return;
    location->ending = kept ? ENDS_AFTER : ENDS_BEFORE;
    if (!kept)
        return;
    location->frames = (struct id_range){.first = (uint32_t)stacks->frames.count, .count = kept};
    for (uint32_t i = 0; i < kept; i++)
        *VECTOR_PUSH(stacks->frames) = location_of_frame(leaf_first[found.count - 1 - i]);
}

/* Where a stack ends depends on names, so addresses are looked up ahead of their usual turn. */
static void prune_addresses(struct pprof_stacks *stacks) {
    struct locations *locations = collector_locations(stacks->collector);
    locations_resolve(locations, collector_needs(stacks->collector)->workers);
    for (size_t i = 0; i < stacks->locations.count; i++) {
        struct pprof_location *location = &stacks->locations.items[i];
        uint32_t first = stacks->frames.items[location->frames.first];
        if (location_is_address(first))
            prune_address(stacks, location, locations->frames_of_address.items[first]);
    }
}

struct error *pprof_stacks_load(struct pprof_stacks *stacks, const struct input *input) {
    const struct part_list *locations = &stacks->message->lists[PROFILE_LOCATION];
    if (collector_needs(stacks->collector)->stacks)
        pruning_init(&stacks->pruning, stacks->message, input);
    for (size_t i = 0; i < locations->parts.count; i++)
        add_location(stacks, locations->parts.items[i]);
    if (stacks->pruning.is_used && !stacks->message->dangling)
        prune_addresses(stacks);
    return stacks->pruning.error;
}

void pprof_stacks_deinit(struct pprof_stacks *stacks) {
    pruning_deinit(&stacks->pruning);
    free(stacks->locations.items);
    free(stacks->frames.items);
    free(stacks->lines.items);
}

bool pprof_stacks_find(const struct pprof_stacks *stacks, const number_list *ids, id_list *stack) {
    const struct part_list *list = &stacks->message->lists[PROFILE_LOCATION];
    /* No stack ends before it has passed a location with nothing to drop. */
    bool may_end = false;
    size_t depth = 0;
    for (size_t i = ids->count; i-- && depth <= MAX_FRAMES;) {
        uint32_t position = part_list_find(list, ids->items[i]);
        if (position == NO_ID)
            return false;
        struct pprof_location location = stacks->locations.items[position];
        if (may_end && location.ending == ENDS_BEFORE)
            break;
        uint32_t *to = VECTOR_RESERVE(*stack, depth + location.frames.count);
        const uint32_t *from = stacks->frames.items + location.frames.first;
        /* Every location has a frame, and most have no more. */
        to[depth++] = from[0];
        for (uint32_t at = 1; at < location.frames.count; at++)
            to[depth++] = from[at];
        if (may_end && location.ending == ENDS_AFTER)
            break;
        may_end |= location.ending == GOES_ON;
    }
    stack->count = depth;
    return true;
}
