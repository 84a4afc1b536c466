#include "collapse/readers/jfr/native_heap.h"

void jfr_native_heap_deinit(struct jfr_native_heap *native) {
    heap_destroy(native->heap);
    heap_sites_deinit(&native->sites);
    block_log_deinit(&native->log);
}

static bool is_named(const struct events *events) {
    static const char *const names[] = {"held", "allocated", "allocations", "temporary"};
    for (size_t i = 0; i < events->wanted.count; i++)
        for (size_t name = 0; name < ARRAY_SIZE(names); name++)
            if (strcmp(events->wanted.items[i], names[name]) == 0)
                return true;
    return false;
}

static struct error *create_heap(struct jfr_native_heap *native, const struct jfr_survey *survey,
                                 struct collector *collector) {
    bool is_sampled = false;
    for (size_t i = 0; i < survey->parts.count; i++) {
        const struct jfr_part *part = &survey->parts.items[i];
        is_sampled |= part->malloc_interval > 1;
        if (part->pid != survey->parts.items->pid && collector_needs(collector)->stacks)
            return error_create("the file joins recordings of several processes, whose heaps "
                                "cannot be told apart; give each as a file of its own");
    }
    native->log.lacks_allocations = is_sampled;
    struct heap_source source = {.describe = heap_sites_describe,
                                 .context = &native->sites,
                                 .unit = "bytes",
                                 .has_calls = !is_sampled,
                                 .has_temporary = !is_sampled};
    return heap_create(&native->heap, collector, &source);
}

struct error *jfr_native_heap_declare(struct jfr_native_heap *native, struct jfr_survey *survey,
                                      struct collector *collector) {
    const struct sample_needs *needs = collector_needs(collector);
    const struct events *events = collector_events(collector);
    uint32_t kinds = 0;
    for (size_t i = 0; i < survey->parts.count; i++)
        kinds |= survey->parts.items[i].kinds;
    native->has_frees = (kinds & HEAP_KINDS) == HEAP_KINDS;
    bool is_drawn = needs->changes == CHANGES_TO_DRAW &&
                    (kinds & ~(uint32_t)LIBRARY_KINDS) == HEAP_KINDS && !events_are_chosen(events);
    /* The event that is declared first is the default. */
    if (native->has_frees && (needs->at.kind || is_drawn || is_named(events)))
        TRY(create_heap(native, survey, collector));
    jfr_survey_declare(survey, collector, native->heap != NULL);
    native->is_malloc_wanted =
        !needs->stacks ||
        (native->heap &&
         collector_wants_event(collector, collector_event(collector, SPAN("malloc"), "bytes")));
    bool is_listed = native->has_frees && !native->heap && !needs->stacks;
    return is_listed ? create_heap(native, survey, collector) : NULL;
}
