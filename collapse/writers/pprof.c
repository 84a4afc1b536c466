#include "collapse/writers/pprof.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "collapse/locations/space.h"
#include "lib/base/id_map.h"
#include "lib/formats/pprof_schema.h"
#include "lib/formats/varint.h"
#include "lib/io/deflate.h"
#include "lib/profile/unit.h"

struct writer {
    const struct profile *profile;
    uint32_t columns[MAX_COLUMNS]; /* In the order of the sample types. */
    uint64_t factors[MAX_COLUMNS]; /* By column: what makes its weights nanoseconds, or 0. */
    bool has_sample_counts;        /* A type before those has each stack's number of samples. */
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

    protobuf_add_number(&writer->message, MAPPING_ID, id);
    add_string(writer, &writer->message, MAPPING_FILE, path);
    add_string(writer, &writer->message, MAPPING_BUILD_ID,
               build_ids_find(&writer->profile->build_ids, path));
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

/* The id of the frame's mapping, or 0. */
static uint32_t mapping_of(struct writer *writer, const struct frame *frame) {
    if (!frame->library.size)
        return 0;
    uint32_t at =
        names_intern(&writer->modules, frame->module.size ? frame->module : frame->library);
    if (at == writer->has_lines.count)
        *VECTOR_PUSH(writer->has_lines) = false;
    writer->has_lines.items[at] |= frame->file.size > 0;
    return at + 1;
}

static uint32_t function_of(struct writer *writer, const struct frame *frame) {
    uint32_t system_name = names_intern(&writer->strings, frame->text);
    uint32_t file = names_intern(&writer->strings, frame->file);
    size_t known = writer->functions.keys.count;
    uint32_t id = id_map_intern(&writer->functions, (uint64_t)system_name << 32 | file) + 1;
    if (id <= known)
        return id;
    protobuf_add_number(&writer->message, FUNCTION_ID, id);
    add_string(writer, &writer->message, FUNCTION_NAME, frame->function);
    /* pprof takes a name that equals its system name for C++, and cuts out all `<...>`. */
    if (!span_equal(frame->text, frame->function))
        protobuf_add_number(&writer->message, FUNCTION_SYSTEM_NAME, system_name);
    protobuf_add_number(&writer->message, FUNCTION_FILE, file);
    protobuf_add_message(&writer->out, PROFILE_FUNCTION, &writer->message);
    return id;
}

static void add_location(struct writer *writer, uint32_t id) {
    const struct frame *frame = profile_frame(writer->profile, id);
    protobuf_add_number(&writer->inner, LINE_FUNCTION, function_of(writer, frame));
    protobuf_add_number(&writer->inner, LINE_NUMBER, frame->line);
    writer->ids[id] = ++writer->id_count;
    protobuf_add_number(&writer->message, LOCATION_ID, writer->ids[id]);
    protobuf_add_number(&writer->message, LOCATION_MAPPING, mapping_of(writer, frame));
    protobuf_add_message(&writer->message, LOCATION_LINE, &writer->inner);
    protobuf_add_message(&writer->out, PROFILE_LOCATION, &writer->message);
}

/* The stack is that of the profile with its id, or that of the run if the profile has any. */
static struct value value_of(const struct profile *profile, size_t column, uint32_t id) {
    if (!profile->runs.count)
        return profile->columns.items[column].values.items[id];
    const struct run *run = &profile->runs.items[id];
    return run->column == column ? run->value : (struct value){0};
}

static struct error *add_sample(struct writer *writer, const struct stack *stack) {
    const struct profile *profile = writer->profile;
    for (uint32_t at = stack->shared; at < stack->depth; at++)
        if (!writer->ids[stack->frames[at]])
            add_location(writer, stack->frames[at]);
    for (uint32_t at = stack->depth; at--;)
        varint_add(&writer->inner, writer->ids[stack->frames[at]]);
    protobuf_add_message(&writer->message, SAMPLE_LOCATION, &writer->inner);
    if (writer->has_sample_counts)
        varint_add(&writer->inner, value_of(profile, MAIN_COLUMN, stack->id).samples);
    for (size_t i = 0; i < profile->columns.count; i++) {
        uint64_t factor = writer->factors[writer->columns[i]];
        weight_t weight = value_of(profile, writer->columns[i], stack->id).weight;
        if (factor)
            weight = (weight * factor + WEIGHT_ONE / 2) / WEIGHT_ONE * WEIGHT_ONE;
        if (weight % WEIGHT_ONE || weight > weight_of(INT64_MAX))
            return error_create("pprof holds only whole counts below 2^63; scale the input");
        varint_add(&writer->inner, (uint64_t)(weight / WEIGHT_ONE));
    }
    protobuf_add_message(&writer->message, SAMPLE_VALUE, &writer->inner);
    protobuf_add_message(&writer->out, PROFILE_SAMPLE, &writer->message);
    return NULL;
}

static bool has_fractions(const struct profile *profile, size_t column) {
    size_t count = profile->runs.count ? profile->runs.count : profile->stacks.count;
    for (uint32_t id = 0; id < count; id++)
        if (value_of(profile, column, id).weight % WEIGHT_ONE)
            return true;
    return false;
}

/* pprof calls the unit of anything that is counted `count`, and says what it is in the type. */
static const char *unit_name(const struct measure *measure, bool is_alone) {
    if (unit_named(measure->unit))
        return unit_named(measure->unit)->long_name;
    if (!measure->unit)
        return measure->event ? UNKNOWN_UNIT_WORD : "count";
    if (measure_counts_samples(measure))
        return is_alone || !measure->event || strcmp(measure->event, "samples") == 0 ? "count"
                                                                                     : "samples";
    bool is_count = strcmp(measure->unit, "events") == 0 || strcmp(measure->unit, "objects") == 0;
    return is_count ? "count" : measure->unit;
}

static const char *type_name(const struct measure *measure, bool is_alone) {
    if (measure_counts_samples(measure) && (is_alone || !measure->event))
        return "samples";
    return measure->event ? measure->event : measure->unit ? "weight" : UNKNOWN_UNIT_WORD;
}

static int compare_columns(const void *left, const void *right, void *columns) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int64_t order = (int64_t)((const struct column *)columns)[a].input_position -
                    ((const struct column *)columns)[b].input_position;
    return order ? (order > 0) - (order < 0) : (a > b) - (a < b);
}

/* Types come in the input's order. Times that are not whole numbers become nanoseconds. */
static void add_types(struct writer *writer) {
    const struct profile *profile = writer->profile;
    const struct measure *main = profile_measure(profile, MAIN_COLUMN);
    bool is_alone = profile->columns.count == 1;
    writer->has_sample_counts =
        is_alone && main->samples && !main->is_from_text && !measure_counts_samples(main);
    if (writer->has_sample_counts)
        add_type(writer, "samples", "count");
    for (uint32_t i = 0; i < profile->columns.count; i++)
        writer->columns[i] = i;
    qsort_r(writer->columns, profile->columns.count, sizeof *writer->columns, compare_columns,
            profile->columns.items);
    for (size_t i = 0; i < profile->columns.count; i++) {
        uint32_t column = writer->columns[i];
        const struct measure *measure = profile_measure(profile, column);
        uint64_t nanoseconds = unit_nanoseconds(measure->unit);
        writer->factors[column] = nanoseconds && has_fractions(profile, column) ? nanoseconds : 0;
        add_type(writer, type_name(measure, is_alone),
                 writer->factors[column] ? "nanoseconds" : unit_name(measure, is_alone));
    }
    if (!is_alone)
        add_string(writer, &writer->out, PROFILE_DEFAULT_TYPE, span_of(type_name(main, false)));
}

struct error *pprof_write(struct profile *profile, struct output *output) {
    if (output->terminal)
        return error_create("pprof is binary; add `-o profile.pb.gz`");
    struct writer writer = {.profile = profile,
                            .ids = xcalloc(frame_count(&profile->frames), sizeof *writer.ids)};
    struct stack_list runs = {0};
    if (profile->runs.count)
        profile_list_runs(profile, &runs);
    names_intern(&writer.strings, SPAN(""));
    add_types(&writer);
    add_string(&writer, &writer.out, PROFILE_COMMENT, PPROF_OWN_MARK);
    struct error *error = NULL;
    FOR_EACH_STACK (stack, runs.count ? &runs : &profile->stacks)
        error = error ? error : add_sample(&writer, &stack);
    add_mappings(&writer);
    for (uint32_t id = 0; id < names_count(&writer.strings); id++)
        protobuf_add_bytes(&writer.out, PROFILE_STRING, names_get(&writer.strings, id));
    deflate_gzip(&output->buffer, buffer_span(&writer.out), 1);
    stack_list_deinit(&runs);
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
