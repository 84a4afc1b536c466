#include "collapse/v8/profile.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/v8/samples.h"

struct amount {
    uint64_t size; /* Nanoseconds or bytes. */
    uint64_t samples;
};

struct reader {
    struct input *input;
    struct collector *collector;
    struct v8_document *document;
    struct v8_functions functions;
    bool *is_idle; /* By function. */

    struct sample sample; /* What all samples have in common. */
    weight_t scale;       /* The weight of an amount of size 1. */
    struct amount idle;
    uint64_t all_size;
};

static struct error *add(struct reader *reader, uint32_t node, struct amount amount) {
    reader->all_size += amount.size;
    if (reader->is_idle[reader->document->nodes.items[node].function]) {
        reader->idle.size += amount.size;
        reader->idle.samples += amount.samples;
        return NULL;
    }
    const id_list *stack = call_tree_stack(&reader->document->tree, node);
    reader->sample.stack = stack->items;
    reader->sample.depth = (uint32_t)stack->count;
    reader->sample.weight = amount.size * reader->scale;
    reader->sample.count = amount.samples;
    return collector_add(reader->collector, &reader->sample);
}

/* A sample lasts until the next one, so the last takes no time. */
static struct amount amount_of_sample(const struct v8_document *document, size_t at, size_t end) {
    const int64_t *times = document->times.items;
    return (struct amount){.size = at + 1 < end ? (uint64_t)(times[at + 1] - times[at]) : 0,
                           .samples = 1};
}

static struct error *add_in_order(struct reader *reader, struct v8_thread thread) {
    const struct v8_document *document = reader->document;
    reader->sample.has_time = true;
    reader->sample.task = thread.task;
    collector_see_time(reader->collector, (uint64_t)document->times.items[0]);
    for (size_t i = thread.first; i < thread.end; i++) {
        reader->sample.time = (uint64_t)document->times.items[i];
        reader->sample.stack_key = document->samples.items[i] + 1;
        if (document->samples.items[i] != NO_ID)
            TRY(add(reader, document->samples.items[i], amount_of_sample(document, i, thread.end)));
    }
    return NULL;
}

/* With no times, each sample is an equal part of the duration, or else just a sample. */
static void share_duration(struct reader *reader, struct amount *sums) {
    const struct v8_document *document = reader->document;
    uint64_t duration = v8_samples_duration(document) / MICROSECOND, given = 0;
    long double all = 0, so_far = 0;
    for (size_t at = 0; at < document->nodes.count; at++)
        all += sums[at].samples;
    for (size_t at = 0; at < document->nodes.count && all > 0; at++) {
        so_far += sums[at].samples;
        uint64_t due = (uint64_t)(duration * (so_far / all) + 0.5L);
        sums[at].size = duration ? (due - given) * MICROSECOND : sums[at].samples;
        given = due;
    }
}

static struct error *add_sums(struct reader *reader) {
    const struct v8_document *document = reader->document;
    struct amount *sums = xcalloc(document->nodes.count, sizeof *sums);
    for (size_t i = 0; i < document->samples.count; i++) {
        uint32_t node = document->samples.items[i];
        if (node == NO_ID)
            continue;
        sums[node].size += amount_of_sample(document, i, document->times.count).size;
        sums[node].samples++;
    }
    for (size_t at = 0; at < document->nodes.count && !document->samples.count; at++)
        *(v8_document_is_heap(document) ? &sums[at].size : &sums[at].samples) =
            document->nodes.items[at].own;
    if (!v8_document_is_heap(document) && !document->times.count)
        share_duration(reader, sums);
    struct error *error = NULL;
    for (uint32_t at = 0; at < document->nodes.count && !error; at++)
        if (document->tree.calls.items[at].is_sampled)
            error = add(reader, at, sums[at]);
    free(sums);
    return error;
}

static void locate_calls(struct reader *reader) {
    struct v8_document *document = reader->document;
    uint32_t count = names_count(&document->functions);
    uint32_t *locations = xcalloc(count, sizeof *locations);
    v8_functions_init(&reader->functions, document, reader->collector);
    reader->is_idle = xcalloc(count, sizeof *reader->is_idle);
    for (uint32_t id = 0; id < count; id++) {
        locations[id] = v8_functions_locate(&reader->functions, id, 0);
        reader->is_idle[id] =
            !v8_document_is_heap(document) && v8_functions_is_idle(&reader->functions, id);
    }
    for (size_t at = 0; at < document->nodes.count; at++) {
        const struct v8_node *node = &document->nodes.items[at];
        document->tree.calls.items[at].frame = locations[node->function];
        document->tree.calls.items[at].is_sampled = node->own && !document->samples.count;
    }
    free(locations);
}

static void mark_sampled(struct reader *reader) {
    struct v8_document *document = reader->document;
    uint64_t lost = 0;
    for (size_t i = 0; i < document->samples.count; i++) {
        if (document->samples.items[i] == NO_ID)
            lost++;
        else
            document->tree.calls.items[document->samples.items[i]].is_sampled = true;
    }
    if (lost)
        messages_warn(reader->input->messages,
                      "%s: skipped %" PRIu64 " sample%s of nodes that the profile lacks",
                      reader->input->name, lost, plural(lost));
}

static void choose_event(struct reader *reader) {
    const struct v8_document *document = reader->document;
    bool is_time = !v8_document_is_heap(document) &&
                   (document->times.count || v8_samples_duration(document) >= MICROSECOND);
    reader->scale = is_time ? WEIGHT_ONE / MICROSECOND : WEIGHT_ONE;
    reader->sample = (struct sample){
        .event = v8_document_is_heap(document)
                     ? collector_event(reader->collector, SPAN("v8-heap"), "bytes")
                     : collector_event(reader->collector, V8_CPU_EVENT, is_time ? "us" : "samples"),
        .task.comm = SPAN("v8"),
        .has_task = true,
    };
}

/* Their bytes are in no node's size, so they are added with no stack. */
static struct error *add_strays(struct reader *reader) {
    struct v8_strays strays = v8_samples_find_strays(reader->document);
    if (!strays.count || !v8_document_is_heap(reader->document))
        return NULL;
    (strays.are_late ? messages_note : messages_warn)(
        reader->input->messages,
        "%s: the tree lacks the node of %" PRIu64 " sample%s, counted as [unknown]; %s",
        reader->input->name, strays.count, plural(strays.count),
        strays.are_late ? "V8 allocated that while it wrote the profile"
                        : "save the profile again");
    uint32_t unknown =
        locations_add_frame(collector_locations(reader->collector), (struct raw_frame){0});
    struct sample sample = reader->sample;
    sample.stack = &unknown;
    sample.depth = 1;
    sample.weight = strays.weight;
    return collector_add(reader->collector, &sample);
}

static struct error *add_profile(struct reader *reader) {
    struct v8_document *document = reader->document;
    struct collector *collector = reader->collector;
    if (v8_document_is_heap(document) && collector_needs(collector)->counts)
        return error_create("a heap profile has only bytes; leave out --samples");
    TRY(v8_samples_link(document));
    locate_calls(reader);
    if (document->lines.count)
        v8_samples_deal_to_lines(document, &reader->functions);
    v8_samples_move_to_lines(document, &reader->functions);
    mark_sampled(reader);
    TRY(call_tree_measure(&document->tree, MAX_FRAMES));
    choose_event(reader);
    bool needs_order = collector_needs(collector)->order || collector_needs(collector)->ranges;
    struct v8_thread all = {.task = reader->sample.task, .end = document->samples.count};
    if (!document->threads.count)
        TRY(needs_order && document->times.count ? add_in_order(reader, all) : add_sums(reader));
    for (size_t i = 0; i < document->threads.count; i++)
        TRY(add_in_order(reader, document->threads.items[i]));
    TRY(add_strays(reader));
    if (reader->idle.samples)
        messages_note(reader->input->messages,
                      "%s: left out %" PRIu64 " idle sample%s, %.1f%% of the time",
                      reader->input->name, reader->idle.samples, plural(reader->idle.samples),
                      weight_percent(reader->idle.size, reader->all_size));
    return NULL;
}

struct error *v8_profile_add(struct v8_document *document, struct input *input,
                             struct collector *collector) {
    struct reader reader = {.input = input, .collector = collector, .document = document};
    struct error *error = add_profile(&reader);
    free(reader.is_idle);
    v8_functions_deinit(&reader.functions);
    return error;
}
