#include "flame/color/libraries.h"

#include <stdlib.h>

#include "lib/base/pipeline.h"
#include "lib/frames/package.h"

enum { FRAMES_A_PIECE = 1024 };

struct library {
    struct span name;
    weight_t weight;
};

static int compare_libraries(const void *left, const void *right) {
    const struct library *a = left, *b = right;
    int order = weight_compare(b->weight, a->weight);
    return order ? order : span_compare(a->name, b->name);
}

static struct span name_of(const struct libraries *libraries, const struct frame *frame) {
    return libraries->are_packages ? package_of(frame) : frame->library;
}

struct naming {
    const struct libraries *libraries;
    const struct profile *profile;
    struct span *names; /* By frame. */
};

static void name_frames(void *context, size_t first, size_t end) {
    const struct naming *naming = context;
    for (uint32_t id = (uint32_t)first; id < end; id++)
        naming->names[id] = name_of(naming->libraries, profile_frame(naming->profile, id));
}

/* By frame. The caller frees the array. */
static weight_t *sum_own_weights(const struct profile *profile) {
    weight_t *weights = xcalloc(frame_count(&profile->frames), sizeof *weights);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_delta *stack = &profile->stacks.items[i];
        weights[stack->own[stack->depth - 1 - stack->shared]] +=
            profile_weight(profile, MAIN_COLUMN, i);
    }
    return weights;
}

void libraries_init(struct libraries *libraries, const struct profile *profile, bool are_packages) {
    *libraries = (struct libraries){.are_packages = are_packages};
    uint32_t count = frame_count(&profile->frames);
    weight_t *own = sum_own_weights(profile), *heaviest = xcalloc(count, sizeof *heaviest);
    struct library *all = xcalloc(count, sizeof *all);
    struct naming naming = {libraries, profile, xcalloc(count, sizeof *naming.names)};
    pipeline_for(count, FRAMES_A_PIECE, name_frames, &naming, profile->workers);
    index_reserve(&libraries->texts.index, count);
    for (uint32_t id = 0; id < count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        uint32_t home = names_intern(&libraries->known, naming.names[id]);
        all[home].weight += own[id];
        uint32_t text = names_intern(&libraries->texts, frame->text);
        if (text == libraries->homes.count)
            *VECTOR_PUSH(libraries->homes) = home;
        if (own[id] > heaviest[text]) {
            heaviest[text] = own[id];
            libraries->homes.items[text] = home;
        }
    }
    count = names_count(&libraries->known);
    for (uint32_t home = 0; home < count; home++)
        all[home].name = names_get(&libraries->known, home);
    qsort(all, count, sizeof *all, compare_libraries);
    for (size_t i = 0; i < count && libraries->count < LIBRARY_HUES; i++)
        if (all[i].name.size)
            libraries->names[libraries->count++] = all[i].name;
    free(naming.names);
    free(heaviest);
    free(own);
    free(all);
}

void libraries_deinit(struct libraries *libraries) {
    names_deinit(&libraries->known);
    names_deinit(&libraries->texts);
    free(libraries->homes.items);
}

size_t libraries_position(const struct libraries *libraries, const struct frame *frame) {
    uint32_t text = libraries->homes.count ? names_find(&libraries->texts, frame->text) : NO_ID;
    struct span name = text == NO_ID ? name_of(libraries, frame)
                                     : names_get(&libraries->known, libraries->homes.items[text]);
    for (size_t i = 0; i < libraries->count; i++)
        if (span_equal(libraries->names[i], name))
            return i;
    return LIBRARY_HUES;
}
