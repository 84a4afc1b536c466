/*
 * Frame lines repeat, so each is parsed only the first time that it is seen. A line is looked up by
 * its first bytes, which hold its address, and then compared whole. So a known line costs one
 * comparison, and even its end need not be searched for.
 */
#pragma once

#include "collapse/locations/locations.h"
#include "collapse/readers/perf_script/frame_line.h"

enum { FRAME_CACHE_BITS = 15, FRAME_CACHE_WAYS = 2, FRAME_KEY_START = 8, FRAME_KEY_END = 32 };

struct known_frame {
    uint32_t frame;
    uint32_t lines; /* 2 with a source line. */
    uint32_t size;
    char text[]; /* With its last newline. */
};

struct frame_cache_options {
    struct frame_detail detail;
    bool keep_source_lines;
    bool expand_inlines;
    bool looks_up; /* Stacks then hold ids of given locations, and not of frames. */
};

struct frame_cache {
    struct frame_cache_options options;
    struct raw_frames frames;
    uint32_t (*sets)[FRAME_CACHE_WAYS]; /* Offsets of known frames in the store, or 0. */
    char *store;
    size_t stored;

    struct names given;

    /*
     * perf prints the calls that it expanded above the function that holds them, with that
     * function's address, but with no library and no line. They wait here for their holder.
     */
    id_list group;
    uint64_t group_address;
    bool group_returns; /* That address is a return address. */
    bool next_returns;  /* So is the address on the next line. */
};

void frame_cache_init(struct frame_cache *cache, const struct frame_cache_options *options);
void frame_cache_deinit(struct frame_cache *cache);

/*
 * Parses a frame and appends its id to a stack that is built leaf first. TEXT is the frame's
 * line, and may go on to a second line with its source. Returns false if it is no frame. If REST,
 * all that follows in the chunk, is not empty, frame_cache_find will know the text from now on.
 */
bool frame_cache_add(struct frame_cache *cache, struct span text, struct span rest, id_list *stack);

static inline void frame_cache_start_stack(struct frame_cache *cache) {
    cache->next_returns = false;
    cache->group.count = 0;
}

/* Whether the next frame must be given to frame_cache_add, even if it is known. */
static inline bool frame_cache_awaits_frame(const struct frame_cache *cache) {
    return cache->group.count > 0;
}

static inline uint32_t *frame_cache_set(const struct frame_cache *cache, const char *text) {
    uint64_t words[(FRAME_KEY_END - FRAME_KEY_START) / 8];
    memcpy(words, text + FRAME_KEY_START, sizeof words);
    uint64_t hash =
        (words[0] * HASH_MULTIPLIER + words[1]) * HASH_MULTIPLIER + words[2] * HASH_MULTIPLIER;
    return cache->sets[(hash ^ hash >> 32) * HASH_MULTIPLIER >> (64 - FRAME_CACHE_BITS)];
}

/* The known frame that TEXT starts with, or NULL. A source line may still follow it. */
static inline const struct known_frame *frame_cache_find(const struct frame_cache *cache,
                                                         struct span text) {
    if (text.size < FRAME_KEY_END)
        return NULL;
    const uint32_t *set = frame_cache_set(cache, text.data);
    for (int way = 0; way < FRAME_CACHE_WAYS && set[way]; way++) {
        const struct known_frame *known = (const void *)(cache->store + set[way]);
        if (known->size < text.size && memcmp(known->text, text.data, known->size) == 0)
            return known;
    }
    return NULL;
}
