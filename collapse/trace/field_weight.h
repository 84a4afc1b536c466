/* --weight: a tracepoint's field in place of each sample's period. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/trace/payload.h"

/* Set the first two members and zero the rest. */
struct field_weight {
    struct collector *collector;
    const char *field;

    struct names names;
    VECTOR(struct weighed_event) events; /* By name. */
    struct buffer alternatives;          /* The fields of the events that lack this one. */
    bool found;
    uint64_t negative;
    uint64_t unreadable;
    uint64_t thinned; /* Samples that stand for several events. */
};

void field_weight_deinit(struct field_weight *weight);

MUST_CHECK struct error *field_weight_add(struct field_weight *weight, struct sample *sample,
                                          struct span event, const struct payload *payload);

/* Fails, with a list of the fields, if no event had this one. */
MUST_CHECK struct error *field_weight_finish(struct field_weight *weight, const char *input_name);
