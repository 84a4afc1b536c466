#include "flame/color/libraries.h"

#include <stdlib.h>

struct library {
    struct span name;
    weight_t weight;
};

static int compare_libraries(const void *left, const void *right) {
    const struct library *a = left, *b = right;
    int order = weight_compare(b->weight, a->weight);
    return order ? order : span_compare(a->name, b->name);
}

struct libraries libraries_find(const struct profile *profile) {
    struct names known = {0};
    struct library *all = xcalloc(frame_count(&profile->frames), sizeof *all);
    uint32_t *positions = xcalloc(frame_count(&profile->frames), sizeof *positions); /* By frame. */
    for (uint32_t id = 0; id < frame_count(&profile->frames); id++) {
        struct span name = profile_frame(profile, id)->library;
        all[positions[id] = names_intern(&known, name)].name = name;
    }
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_delta *stack = &profile->stacks.items[i];
        all[positions[stack->own[stack->depth - 1 - stack->shared]]].weight +=
            profile_weight(profile, MAIN_COLUMN, i);
    }
    qsort(all, names_count(&known), sizeof *all, compare_libraries);
    struct libraries libraries = {0};
    for (size_t i = 0; i < names_count(&known) && libraries.count < LIBRARY_HUES; i++)
        if (all[i].name.size)
            libraries.names[libraries.count++] = all[i].name;
    names_deinit(&known);
    free(positions);
    free(all);
    return libraries;
}

size_t libraries_position(const struct libraries *libraries, const struct frame *frame) {
    for (size_t i = 0; i < libraries->count; i++)
        if (span_equal(libraries->names[i], frame->library))
            return i;
    return LIBRARY_HUES;
}
