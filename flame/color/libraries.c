#include "flame/color/libraries.h"

#include <stdlib.h>

#include "lib/profile/place.h"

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
    struct library *all = xcalloc(names_count(&profile->names), sizeof *all);
    uint32_t *positions = xcalloc(names_count(&profile->names), sizeof *positions); /* By name. */
    for (uint32_t id = 0; id < names_count(&profile->names); id++) {
        struct span name = place_split(names_get(&profile->names, id)).library;
        all[positions[id] = names_intern(&known, name)].name = name;
    }
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.items[i];
        all[positions[stack->frames[stack->depth - 1]]].weight += stack->weights[AFTER];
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

size_t libraries_position(const struct libraries *libraries, struct span name) {
    struct span library = place_split(name).library;
    for (size_t i = 0; i < libraries->count; i++)
        if (span_equal(libraries->names[i], library))
            return i;
    return LIBRARY_HUES;
}
