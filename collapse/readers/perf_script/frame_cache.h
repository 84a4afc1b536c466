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
    char text[];    /* With its last newline. */
};

/* The size is here, so that the next line can be sought while this one is still being loaded. */
struct frame_slot {
    uint32_t offset; /* Of a known frame in the store. */
    uint16_t size;   /* Of its text. */
    uint16_t tag;    /* More bits of its hash, and 0 in a free slot. */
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
    struct frame_slot (*sets)[FRAME_CACHE_WAYS];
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

/* The slots in which the line at TEXT may be, and its tag there. */
static inline struct frame_slot *frame_cache_set(const struct frame_cache *cache, const char *text,
                                                 uint16_t *tag) {
    uint64_t address, end, name;
    memcpy(&address, text + FRAME_KEY_START, sizeof address);
    memcpy(&end, text + FRAME_KEY_START + 8, sizeof end);
    memcpy(&name, text + FRAME_KEY_START + 16, sizeof name);
    uint64_t hash = address * HASH_MULTIPLIER + end + (name << 3);
    hash = (hash ^ hash >> 32) * HASH_MULTIPLIER;
    *tag = (uint16_t)(hash >> 32) | 1;
    return cache->sets[hash >> (64 - FRAME_CACHE_BITS)];
}

/* The known frame that TEXT starts with and its size, or NULL. A source line may still follow. */
static inline const struct known_frame *frame_cache_find(const struct frame_cache *cache,
                                                         struct span text, size_t *size) {
    if (text.size < FRAME_KEY_END)
        return NULL;
    uint16_t tag;
    const struct frame_slot *set = frame_cache_set(cache, text.data, &tag);
    for (int way = 0; way < FRAME_CACHE_WAYS; way++) {
        const struct known_frame *known = (const void *)(cache->store + set[way].offset);
        *size = set[way].size;
        if (set[way].tag == tag && *size < text.size && memcmp(known->text, text.data, *size) == 0)
            return known;
    }
    return NULL;
}
