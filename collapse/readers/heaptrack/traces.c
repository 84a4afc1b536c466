#include "collapse/readers/heaptrack/traces.h"

#include <stdlib.h>

#include "collapse/readers/heaptrack/fields.h"

void traces_init(struct traces *traces, struct locations *locations) {
    *traces = (struct traces){.locations = locations};
    uint32_t unknown =
        locations_add_frame(locations, (struct raw_frame){.module = SPAN("[unknown]")});
    *VECTOR_PUSH(traces->strings) = SPAN("");
    *VECTOR_PUSH(traces->addresses) = unknown;
    *VECTOR_PUSH(traces->list) = (struct trace){.location = unknown, .site = NO_ID};
}

void traces_deinit(struct traces *traces) {
    arena_deinit(&traces->text);
    free(traces->strings.items);
    free(traces->addresses.items);
    free(traces->list.items);
    free(traces->sites.items);
    free(traces->scratch.items);
}

const char *traces_add_string(struct traces *traces, struct span fields, bool has_size) {
    uint64_t size = fields.size;
    bool is_whole = !has_size || (fields_next(&fields, &size) && size == fields.size);
    size = is_whole ? size : 0;
    *VECTOR_PUSH(traces->strings) =
        (struct span){arena_copy(&traces->text, fields.data, size), size};
    return is_whole ? NULL : "a string is not of the size that it gives";
}

static bool next_string(const struct traces *traces, struct span *fields, struct span *string) {
    uint64_t number;
    if (!fields_next(fields, &number) || number >= traces->strings.count)
        return false;
    *string = traces->strings.items[number];
    return true;
}

/* A function, and then a file and a line unless the fields end. */
static bool next_frame(const struct traces *traces, struct span *fields, struct raw_frame *frame) {
    uint64_t line = 0;
    frame->file = SPAN("");
    if (!next_string(traces, fields, &frame->function) ||
        (fields->size &&
         !(next_string(traces, fields, &frame->file) && fields_next(fields, &line))))
        return false;
    frame->line = (uint32_t)line;
    frame->has_line = frame->file.size > 0;
    frame->inlined = fields->size > 0;
    return true;
}

/* It only passes a request on to malloc, and would be the leaf of most stacks of C++. */
static bool is_operator_new(struct span name) {
    if (!span_eat(&name, SPAN("operator new")))
        return false;
    span_eat(&name, SPAN("[]"));
    return !name.size || name.data[0] == '(';
}

/* The address and its module, and then any frames, the innermost first. */
static bool read_frames(struct traces *traces, struct span fields) {
    struct locations *locations = traces->locations;
    struct raw_frame frame = {0};
    if (!fields_next(&fields, &frame.address) || !next_string(traces, &fields, &frame.module))
        return false;
    if (!frame.module.size)
        frame.module = SPAN("[unknown]");
    do {
        if (fields.size && !next_frame(traces, &fields, &frame))
            return false;
        if (!is_operator_new(frame.function) &&
            (!frame.inlined || locations_keep_inlined(locations)))
            *VECTOR_PUSH(traces->scratch) = raw_frames_intern(&locations->given_frames, &frame);
    } while (fields.size);
    return true;
}

const char *traces_add_address(struct traces *traces, struct span fields) {
    traces->scratch.count = 0;
    bool is_good = read_frames(traces, fields);
    struct given_location head = {.count = (uint32_t)traces->scratch.count};
    uint32_t location = is_good ? NO_ID : traces->addresses.items[0];
    if (is_good && head.count)
        location = locations_add_given(traces->locations, &head, traces->scratch.items);
    *VECTOR_PUSH(traces->addresses) = location;
    return is_good ? NULL : "an address is malformed, or names a string that is not listed";
}

const char *traces_add(struct traces *traces, struct span fields) {
    uint64_t numbers[2];
    bool is_good = fields_are(fields, numbers, 2) && numbers[0] < traces->addresses.count &&
                   numbers[1] < traces->list.count;
    *VECTOR_PUSH(traces->list) =
        (struct trace){.location = traces->addresses.items[is_good ? numbers[0] : 0],
                       .caller = is_good ? (uint32_t)numbers[1] : 0,
                       .site = NO_ID};
    return is_good ? NULL : "a trace is malformed, or its address or caller is not listed";
}

uint32_t traces_site(struct traces *traces, uint64_t trace) {
    if (trace >= traces->list.count)
        return NO_ID;
    uint32_t *site = &traces->list.items[trace].site;
    if (*site == NO_ID) {
        *site = (uint32_t)traces->sites.count;
        *VECTOR_PUSH(traces->sites) = (uint32_t)trace;
    }
    return *site;
}

void traces_describe(void *context, uint32_t site, struct sample *sample) {
    struct traces *traces = context;
    const struct trace *list = traces->list.items;
    id_list *stack = &traces->scratch;
    stack->count = 0;
    for (uint32_t at = traces->sites.items[site]; at; at = list[at].caller)
        if (list[at].location != NO_ID)
            *VECTOR_PUSH(*stack) = list[at].location;
    if (!stack->count)
        *VECTOR_PUSH(*stack) = list[0].location;
    for (size_t low = 0, high = stack->count - 1; low < high; low++, high--) {
        uint32_t leaf = stack->items[low];
        stack->items[low] = stack->items[high];
        stack->items[high] = leaf;
    }
    sample->stack = stack->items;
    sample->depth = (uint32_t)stack->count;
    sample->stack_key = site + 1;
}
