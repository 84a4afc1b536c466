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

struct frame_home {
    struct span name;
    uint32_t text_hash;
    weight_t own;
};

struct naming {
    struct libraries *libraries;
    const struct profile *profile;
    struct frame_home *frames;
    weight_t *totals; /* By frame. NULL until a tie needs them. */
};

static void name_frames(void *context, size_t first, size_t end) {
    const struct naming *naming = context;
    for (uint32_t id = (uint32_t)first; id < end; id++) {
        const struct frame *frame = profile_frame(naming->profile, id);
        naming->frames[id] =
            (struct frame_home){.name = name_of(naming->libraries, frame),
                                .text_hash = hash_bytes(frame->text.data, frame->text.size)};
    }
}

static void sum_own_weights(const struct naming *naming) {
    const struct profile *profile = naming->profile;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_delta *stack = &profile->stacks.items[i];
        naming->frames[stack->own[stack->depth - 1 - stack->shared]].own +=
            profile_weight(profile, MAIN_COLUMN, i);
    }
}

/* By frame: the weight of the stacks that have it. The caller frees the array. */
static weight_t *sum_totals(const struct profile *profile) {
    weight_t *totals = xcalloc(frame_count(&profile->frames), sizeof *totals), sum = 0;
    uint32_t *repeats = xcalloc(frame_count(&profile->frames), sizeof *repeats);
    struct stack stack = stack_create();
    for (size_t i = 0;; i++) {
        bool is_end = i == profile->stacks.count;
        for (uint32_t at = is_end ? 0 : profile->stacks.items[i].shared; at < stack.depth; at++)
            if (!--repeats[stack.frames[at]])
                totals[stack.frames[at]] += sum;
        if (is_end)
            break;
        stack_apply(&stack, &profile->stacks.items[i]);
        for (uint32_t at = stack.shared; at < stack.depth; at++)
            if (!repeats[stack.frames[at]]++)
                totals[stack.frames[at]] -= sum;
        sum += profile_weight(profile, MAIN_COLUMN, i);
    }
    stack_destroy(&stack);
    free(repeats);
    return totals;
}

static bool decides_before(struct naming *naming, uint32_t frame, uint32_t other) {
    const struct frame_home *a = &naming->frames[frame], *b = &naming->frames[other];
    if (a->own != b->own)
        return a->own > b->own;
    if (!naming->totals)
        naming->totals = sum_totals(naming->profile);
    int order = weight_compare(naming->totals[other], naming->totals[frame]);
    return (order ? order : span_compare(a->name, b->name)) < 0;
}

static struct text_home *find_text(const struct libraries *libraries, struct span text,
                                   uint32_t hash) {
    size_t step = 0;
    for (uint32_t id; (id = index_next(&libraries->text_index, hash, &step)) != NO_ID;)
        if (span_equal(libraries->texts.items[id].text, text))
            return &libraries->texts.items[id];
    return NULL;
}

static void add_text(struct naming *naming, uint32_t frame, uint32_t home) {
    struct libraries *libraries = naming->libraries;
    struct text_home added = {profile_frame(naming->profile, frame)->text, frame, home};
    uint32_t hash = naming->frames[frame].text_hash;
    struct text_home *known = find_text(libraries, added.text, hash);
    if (!known) {
        index_add(&libraries->text_index, hash, (uint32_t)libraries->texts.count);
        *VECTOR_PUSH(libraries->texts) = added;
    } else if (decides_before(naming, frame, known->frame)) {
        *known = added;
    }
}

void libraries_init(struct libraries *libraries, const struct profile *profile, bool are_packages) {
    *libraries = (struct libraries){.are_packages = are_packages};
    uint32_t count = frame_count(&profile->frames);
    struct naming naming = {libraries, profile, xcalloc(count, sizeof *naming.frames)};
    pipeline_for(count, FRAMES_A_PIECE, name_frames, &naming, profile->workers);
    sum_own_weights(&naming);
    VECTOR(struct library) all = {0};
    VECTOR_RESERVE(all, 0);
    VECTOR_RESERVE(libraries->texts, count);
    index_reserve(&libraries->text_index, count);
    for (uint32_t id = 0; id < count; id++) {
        uint32_t home = names_intern(&libraries->known, naming.frames[id].name);
        if (home == all.count)
            *VECTOR_PUSH(all) = (struct library){.name = names_get(&libraries->known, home)};
        all.items[home].weight += naming.frames[id].own;
        add_text(&naming, id, home);
    }
    qsort(all.items, all.count, sizeof *all.items, compare_libraries);
    for (size_t i = 0; i < all.count && libraries->count < LIBRARY_HUES; i++)
        if (all.items[i].name.size)
            libraries->names[libraries->count++] = all.items[i].name;
    free(naming.frames);
    free(naming.totals);
    free(all.items);
}

void libraries_deinit(struct libraries *libraries) {
    names_deinit(&libraries->known);
    free(libraries->texts.items);
    index_deinit(&libraries->text_index);
}

size_t libraries_position(const struct libraries *libraries, const struct frame *frame) {
    const struct text_home *known =
        find_text(libraries, frame->text, hash_bytes(frame->text.data, frame->text.size));
    struct span name =
        known ? names_get(&libraries->known, known->home) : name_of(libraries, frame);
    for (size_t i = 0; i < libraries->count; i++)
        if (span_equal(libraries->names[i], name))
            return i;
    return LIBRARY_HUES;
}
