#include "flame/color/libraries.h"

#include <stdlib.h>

#include "lib/frames/package.h"
#include "lib/profile/functions.h"
#include "lib/threads/pipeline.h"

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
    uint32_t library; /* In KNOWN. */
    uint32_t text;    /* In TEXTS. */
    weight_t own;
};

struct naming {
    const struct libraries *libraries;
    const struct profile *profile;
    struct frame_home *frames;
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

static void sum_own_weights(struct frame_home *frames, const struct profile *profile) {
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_delta *stack = &profile->stacks.items[i];
        frames[stack->own[stack->depth - 1 - stack->shared]].own +=
            profile_weight(profile, MAIN_COLUMN, i);
    }
}

static void choose_heaviest(struct libraries *libraries, struct frame_home *frames,
                            uint32_t count) {
    VECTOR(struct library) all = {0};
    VECTOR_RESERVE(all, 0);
    for (struct frame_home *frame = frames; frame < frames + count; frame++) {
        frame->library = names_intern(&libraries->known, frame->name);
        if (frame->library == all.count)
            *VECTOR_PUSH(all) = (struct library){names_get(&libraries->known, frame->library), 0};
        all.items[frame->library].weight += frame->own;
    }
    qsort(all.items, all.count, sizeof *all.items, compare_libraries);
    for (size_t i = 0; i < all.count && libraries->count < LIBRARY_HUES; i++)
        if (all.items[i].name.size)
            libraries->names[libraries->count++] = all.items[i].name;
    free(all.items);
}

static uint32_t find_text(const struct libraries *libraries, struct span text, uint32_t hash) {
    size_t step = 0;
    uint32_t id;
    do
        id = index_next(&libraries->text_index, hash, &step);
    while (id != NO_ID && !span_equal(libraries->texts.items[id].text, text));
    return id;
}

/* Gives each text its frame with the most own weight, and says whether that left any in doubt. */
static bool place_texts(struct libraries *libraries, struct frame_home *frames,
                        const struct profile *profile) {
    uint32_t count = frame_count(&profile->frames);
    struct text_home *texts = VECTOR_RESERVE(libraries->texts, count);
    index_reserve(&libraries->text_index, count);
    for (uint32_t id = 0; id < count; id++) {
        struct frame_home *frame = &frames[id];
        struct text_home home = {profile_frame(profile, id)->text, id, frame->library};
        frame->text = find_text(libraries, home.text, frame->text_hash);
        if (frame->text == NO_ID) {
            frame->text = (uint32_t)libraries->texts.count++;
            index_add(&libraries->text_index, frame->text_hash, frame->text);
        } else if (frame->own <= frames[texts[frame->text].frame].own) {
            continue;
        }
        texts[frame->text] = home;
    }
    for (const struct frame_home *frame = frames; frame < frames + count; frame++)
        if (frame->library != texts[frame->text].library &&
            frame->own == frames[texts[frame->text].frame].own)
            return true;
    return false;
}

static void break_ties(struct libraries *libraries, const struct frame_home *frames,
                       const struct profile *profile) {
    uint32_t count = frame_count(&profile->frames), *ids = xcalloc(count, sizeof *ids);
    for (uint32_t id = 0; id < count; id++)
        ids[id] = id;
    weight_t *totals = totals_by_key(profile, ids, count);
    for (uint32_t id = 0; id < count; id++) {
        struct text_home *home = &libraries->texts.items[frames[id].text];
        struct library own = {frames[id].name, totals[id]},
                       other = {frames[home->frame].name, totals[home->frame]};
        if (frames[id].own == frames[home->frame].own && compare_libraries(&own, &other) < 0)
            *home = (struct text_home){home->text, id, frames[id].library};
    }
    free(totals);
    free(ids);
}

void libraries_init(struct libraries *libraries, const struct profile *profile, bool are_packages) {
    *libraries = (struct libraries){.are_packages = are_packages};
    uint32_t count = frame_count(&profile->frames);
    struct frame_home *frames = xcalloc(count, sizeof *frames);
    pipeline_for(count, FRAMES_A_PIECE, name_frames, &(struct naming){libraries, profile, frames},
                 profile->workers);
    sum_own_weights(frames, profile);
    choose_heaviest(libraries, frames, count);
    if (place_texts(libraries, frames, profile))
        break_ties(libraries, frames, profile);
    free(frames);
}

void libraries_deinit(struct libraries *libraries) {
    names_deinit(&libraries->known);
    free(libraries->texts.items);
    index_deinit(&libraries->text_index);
}

size_t libraries_position(const struct libraries *libraries, const struct frame *frame) {
    uint32_t text =
        find_text(libraries, frame->text, hash_bytes(frame->text.data, frame->text.size));
    struct span name = text == NO_ID
                           ? name_of(libraries, frame)
                           : names_get(&libraries->known, libraries->texts.items[text].library);
    for (size_t i = 0; i < libraries->count; i++)
        if (span_equal(libraries->names[i], name))
            return i;
    return LIBRARY_HUES;
}
