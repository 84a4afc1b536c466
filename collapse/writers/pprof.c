#include "collapse/writers/pprof.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "collapse/locations/space.h"
#include "lib/formats/pprof_schema.h"
#include "lib/formats/varint.h"
#include "lib/io/deflate.h"
#include "lib/profile/frame_facts.h"
#include "lib/profile/place.h"
#include "lib/profile/stack_order.h"

struct writer {
    const struct profile *profile;
    const struct build_ids *build_ids;
    struct names strings;
    struct names modules;
    VECTOR(bool) has_lines;  /* By module. */
    struct id_map functions; /* By the strings of their system name and file. */
    /* By name: the id of its location, or 0. Ids follow the order of the output. */
    uint32_t *ids;
    uint32_t id_count;
    struct buffer out;
    struct buffer message;
    struct buffer inner;
};

static void add_string(struct writer *writer, struct buffer *out, unsigned number,
                       struct span text) {
    protobuf_add_number(out, number, names_intern(&writer->strings, text));
}

static void add_type(struct writer *writer, const char *name, const char *unit) {
    add_string(writer, &writer->message, TYPE_NAME, span_of(name));
    add_string(writer, &writer->message, TYPE_UNIT, span_of(unit));
    protobuf_add_message(&writer->out, PROFILE_SAMPLE_TYPE, &writer->message);
}

/* A mapping that has its functions keeps readers from looking for a binary. */
static void add_mapping(struct writer *writer, uint32_t id, struct span path, bool has_lines) {
    struct build_id build_id = build_ids_find(writer->build_ids, path);
    char digits[2 * sizeof build_id.bytes + 1];
    build_id_format(&build_id, digits);
    protobuf_add_number(&writer->message, MAPPING_ID, id);
    add_string(writer, &writer->message, MAPPING_FILE, path);
    add_string(writer, &writer->message, MAPPING_BUILD_ID, span_of(digits));
    protobuf_add_number(&writer->message, MAPPING_HAS_FUNCTIONS, true);
    protobuf_add_number(&writer->message, MAPPING_HAS_FILES, has_lines);
    protobuf_add_number(&writer->message, MAPPING_HAS_LINES, has_lines);
    protobuf_add_message(&writer->out, PROFILE_MAPPING, &writer->message);
}

static bool may_be_program(struct span path) {
    return space_of_module(path) == SPACE_USER && !span_starts(path, SPAN("[")) &&
           !span_starts(path, SPAN("//")) && !span_ends(path, SPAN(".so")) &&
           !span_search(span_basename(path), SPAN(".so."));
}

/* pprof takes the first mapping for the program. If there is none it makes one up, and complains.
 */
static void add_mappings(struct writer *writer) {
    uint32_t count = names_count(&writer->modules), program = 0;
    while (program < count && !may_be_program(names_get(&writer->modules, program)))
        program++;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = (program + i) % count;
        add_mapping(writer, at + 1, names_get(&writer->modules, at), writer->has_lines.items[at]);
    }
    if (!count)
        add_mapping(writer, 1, SPAN(""), false);
}

/* The id of the place's mapping, or 0. */
static uint32_t mapping_of(struct writer *writer, const struct place *place) {
    if (!place->library.size)
        return 0;
    uint32_t at = names_intern(&writer->modules, place->library);
    if (at == writer->has_lines.count)
        *VECTOR_PUSH(writer->has_lines) = false;
    writer->has_lines.items[at] |= place->file.size > 0;
    return at + 1;
}

/* Removes the `:FILE:LINE` that --srcline makes of the facts, if the name has it. */
static struct span without_source(struct span name, const struct frame_facts *facts) {
    char line[sizeof ":4294967295"];
    snprintf(line, sizeof line, ":%" PRIu32, facts->line);
    struct span rest = name;
    bool has_source =
        span_eat_end(&rest, span_of(line)) &&
        (span_eat_end(&rest, facts->file) || span_eat_end(&rest, span_basename(facts->file))) &&
        span_eat_end(&rest, SPAN(":"));
    return has_source && rest.size ? rest : name;
}

/* Removes the facts from NAME. The place has whole paths where they give them. */
static struct place place_of(struct span *name) {
    struct frame_facts facts = {0};
    frame_facts_cut(name, &facts);
    struct place place = place_split(*name);
    if (facts.library.size)
        place.library = facts.module;
    if (!facts.file.size || span_equal(facts.file, SPAN("??")))
        return place;
    if (!place.file.size)
        place.function = without_source(place.function, &facts);
    place.file = facts.file;
    place.line = facts.line;
    return place;
}

/* TEXT is the frame as it is folded. Returns the function's id. */
static uint32_t function_of(struct writer *writer, const struct place *place, struct span text) {
    uint32_t system_name = names_intern(&writer->strings, text);
    uint32_t file = names_intern(&writer->strings, place->file);
    size_t known = writer->functions.keys.count;
    uint32_t id = id_map_intern(&writer->functions, (uint64_t)system_name << 32 | file) + 1;
    if (id <= known)
        return id;
    protobuf_add_number(&writer->message, FUNCTION_ID, id);
    add_string(writer, &writer->message, FUNCTION_NAME, place->function);
    protobuf_add_number(&writer->message, FUNCTION_SYSTEM_NAME, system_name);
    protobuf_add_number(&writer->message, FUNCTION_FILE, file);
    protobuf_add_message(&writer->out, PROFILE_FUNCTION, &writer->message);
    return id;
}

static void add_location(struct writer *writer, uint32_t name) {
    struct span text = names_get(&writer->profile->names, name);
    struct place place = place_of(&text);
    protobuf_add_number(&writer->inner, LINE_FUNCTION, function_of(writer, &place, text));
    protobuf_add_number(&writer->inner, LINE_NUMBER, place.line);
    writer->ids[name] = ++writer->id_count;
    protobuf_add_number(&writer->message, LOCATION_ID, writer->ids[name]);
    protobuf_add_number(&writer->message, LOCATION_MAPPING, mapping_of(writer, &place));
    protobuf_add_message(&writer->message, LOCATION_LINE, &writer->inner);
    protobuf_add_message(&writer->out, PROFILE_LOCATION, &writer->message);
}

/* SAMPLES is NULL in a profile that has no such type. */
static struct error *add_sample(struct writer *writer, const struct stack *stack, weight_t weight,
                                const uint64_t *samples) {
    if (weight % WEIGHT_ONE || weight > weight_of(INT64_MAX))
        return error_create("pprof holds only whole counts below 2^63; scale the input");
    for (uint32_t at = 0; at < stack->depth; at++)
        if (!writer->ids[stack->frames[at]])
            add_location(writer, stack->frames[at]);
    for (uint32_t at = stack->depth; at--;)
        varint_add(&writer->inner, writer->ids[stack->frames[at]]);
    protobuf_add_message(&writer->message, SAMPLE_LOCATION, &writer->inner);
    if (samples)
        varint_add(&writer->inner, *samples);
    varint_add(&writer->inner, weight / WEIGHT_ONE);
    protobuf_add_message(&writer->message, SAMPLE_VALUE, &writer->inner);
    protobuf_add_message(&writer->out, PROFILE_SAMPLE, &writer->message);
    return NULL;
}

struct error *pprof_write(struct profile *profile, const struct header *header,
                          const struct build_ids *build_ids, bool with_counts,
                          struct output *output) {
    if (output->terminal)
        return error_create("pprof is binary; add `-o profile.pb.gz`");
    struct writer writer = {.profile = profile,
                            .build_ids = build_ids,
                            .ids = xcalloc(names_count(&profile->names), sizeof *writer.ids)};
    bool counts_samples = !header->unit || strcmp(header->unit, "samples") == 0;
    with_counts &= !counts_samples;
    names_intern(&writer.strings, SPAN(""));
    if (with_counts)
        add_type(&writer, "samples", "count");
    add_type(&writer,
             counts_samples  ? "samples"
             : header->event ? header->event
                             : "weight",
             pprof_unit_from_ours(header->unit));
    add_string(&writer, &writer.out, PROFILE_COMMENT, PPROF_OWN_MARK);

    struct stack_order order;
    struct error *error = NULL;
    stack_order_init(&order, profile, SORT_BY_BYTES, 0);
    for (size_t i = 0; i < order.count && !error; i++) {
        const struct stack *stack = stack_order_stack(&order, i);
        const uint64_t *samples =
            profile->keep_order ? &profile->runs.items[order.items[i].id].samples : &stack->samples;
        error = add_sample(&writer, stack, stack_order_weights(&order, i)[AFTER],
                           with_counts ? samples : NULL);
    }
    add_mappings(&writer);
    for (uint32_t id = 0; id < names_count(&writer.strings); id++)
        protobuf_add_bytes(&writer.out, PROFILE_STRING, names_get(&writer.strings, id));
    deflate_gzip(&output->buffer, buffer_span(&writer.out), 1);
    stack_order_deinit(&order);
    names_deinit(&writer.strings);
    names_deinit(&writer.modules);
    free(writer.has_lines.items);
    id_map_deinit(&writer.functions);
    buffer_deinit(&writer.out);
    buffer_deinit(&writer.message);
    buffer_deinit(&writer.inner);
    free(writer.ids);
    return error;
}
