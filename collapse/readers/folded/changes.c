#include "collapse/readers/folded/changes.h"

#include <stdlib.h>

#include "lib/base/sort.h"

struct change {
    uint64_t time;
    uint64_t bytes;
    uint32_t site;
    bool is_free;
};

void changes_deinit(struct changes *changes) {
    heap_sites_deinit(&changes->sites);
    free(changes->list.items);
}

struct error *changes_add(struct changes *changes, const struct sample *sample) {
    weight_t size = weight_abs(sample->weight);
    if (!sample->has_time)
        return error_create("the stack has no time; make the text with fold --timed");
    if (size % WEIGHT_ONE || size > WEIGHT_MAX)
        return error_create("a change of a heap must be a whole number below 2^64");
    *VECTOR_PUSH(changes->list) =
        (struct change){.time = sample->time,
                        .bytes = (uint64_t)(size / WEIGHT_ONE),
                        .site = heap_sites_intern(&changes->sites, sample),
                        .is_free = sample->weight < 0};
    return NULL;
}

/* The task of text is chosen by its root. */
static void describe(void *sites, uint32_t site, struct sample *sample) {
    heap_sites_describe(sites, site, sample);
    sample->event = EVENT_OF_FOLDED_TEXT;
}

static struct error *replay(struct changes *changes, struct heap *heap, uint64_t origin) {
    sort_by_key(changes->list.items, changes->list.count, sizeof *changes->list.items);
    for (size_t i = 0; i < changes->list.count; i++) {
        const struct change *change = &changes->list.items[i];
        if (change->time > UINT64_MAX - origin)
            return error_create(
                "a time is too large for the header's start; it must count from there");
        TRY(heap_set_time(heap, origin + change->time));
        TRY((change->is_free ? heap_free : heap_allocate)(heap, change->site, change->bytes));
    }
    return NULL;
}

struct error *changes_finish(struct changes *changes, const struct header *header,
                             struct collector *collector, const struct input *input) {
    const struct measure *measure = &header->measure;
    const struct time_base *base = &header->time_base;
    struct heap_source source = {
        .describe = describe,
        .context = &changes->sites,
        .event = measure->event,
        .unit = measure->unit,
        .clock = measure->moment.clock,
        .has_snapshots = measure->moment.has_snapshots,
        .has_calls = measure->moment.kind && !measure->moment.has_snapshots && !base->slice,
    };
    uint64_t origin = collector_see_text_start(collector, base->has_start ? base->start : 0);
    collector_add_origin(collector, &header->origin);
    collector_add_time_base(collector, *base);
    struct heap *heap;
    struct error *error = heap_create(&heap, collector, &source);
    if (!error)
        error = heap_set_time(heap, origin);
    if (!error)
        error = replay(changes, heap, origin);
    if (!error)
        error = heap_finish(heap, input);
    heap_destroy(heap);
    return error;
}
