#include "collapse/writers/pprof.h"

#include <stdlib.h>

#include "lib/base/varint.h"
#include "lib/formats/pprof_schema.h"
#include "lib/io/deflate.h"
#include "lib/profile/stack_order.h"
#include "lib/profile/tag.h"

struct writer {
    const struct profile *profile;
    struct names strings;
    /* By name: the id of its function and location, or 0. Ids follow the order of the output. */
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

static void add_function(struct writer *writer, uint32_t name) {
    uint32_t id = writer->ids[name] = ++writer->id_count;
    struct span text = names_get(&writer->profile->names, name);
    protobuf_add_number(&writer->message, FUNCTION_ID, id);
    add_string(writer, &writer->message, FUNCTION_NAME, tag_strip(text));
    add_string(writer, &writer->message, FUNCTION_SYSTEM_NAME, text);
    protobuf_add_message(&writer->out, PROFILE_FUNCTION, &writer->message);
    protobuf_add_number(&writer->message, LOCATION_ID, id);
    protobuf_add_number(&writer->message, LOCATION_MAPPING, 1);
    protobuf_add_number(&writer->inner, LINE_FUNCTION, id);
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
            add_function(writer, stack->frames[at]);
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

struct error *pprof_write(struct profile *profile, const struct header *header, bool with_counts,
                          struct output *output) {
    if (output->terminal)
        return error_create("pprof is binary; add `-o profile.pb.gz`");
    struct writer writer = {.profile = profile,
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
    /* A mapping that has its functions keeps readers from looking for a binary. */
    protobuf_add_number(&writer.message, MAPPING_ID, 1);
    protobuf_add_number(&writer.message, MAPPING_HAS_FUNCTIONS, true);
    protobuf_add_message(&writer.out, PROFILE_MAPPING, &writer.message);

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
    for (uint32_t id = 0; id < names_count(&writer.strings); id++)
        protobuf_add_bytes(&writer.out, PROFILE_STRING, names_get(&writer.strings, id));
    deflate_gzip(&output->buffer, buffer_span(&writer.out), 1);
    stack_order_deinit(&order);
    names_deinit(&writer.strings);
    buffer_deinit(&writer.out);
    buffer_deinit(&writer.message);
    buffer_deinit(&writer.inner);
    free(writer.ids);
    return error;
}
