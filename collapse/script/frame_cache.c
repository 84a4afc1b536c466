#include "collapse/script/frame_cache.h"

#include <stdlib.h>

enum {
    FIRST_SIZE = 1 << 10,
    /* Addresses can differ without end, so a table that fills at this size starts again. */
    LARGEST_SIZE = 1 << 17,
};

static void table_reset(struct frame_table *table, size_t size) {
    *table = (struct frame_table){xcalloc(size, sizeof *table->slots), size, 0};
}

static inline struct frame_slot *table_find(const struct frame_table *table,
                                            const uint64_t key[2]) {
    for (size_t at = key[0];; at++) {
        struct frame_slot *slot = &table->slots[at & (table->size - 1)];
        if ((slot->key[0] == key[0] && slot->key[1] == key[1]) || !slot->count)
            return slot;
    }
}

static void table_add(struct frame_table *table, struct frame_slot slot) {
    if (table->count * 2 >= table->size) {
        struct frame_table old = *table;
        table_reset(table, MIN(old.size * 2, LARGEST_SIZE));
        for (size_t i = 0; old.size < LARGEST_SIZE && i < old.size; i++) {
            if (old.slots[i].count)
                *table_find(table, old.slots[i].key) = old.slots[i];
            table->count += old.slots[i].count > 0;
        }
        free(old.slots);
    }
    *table_find(table, slot.key) = slot;
    table->count++;
}

void frame_cache_init(struct frame_cache *cache, const struct fold_settings *settings,
                      struct names *names) {
    *cache =
        (struct frame_cache){settings, .namer = {.options = &settings->naming, .names = names}};
    table_reset(&cache->lines, FIRST_SIZE);
    table_reset(&cache->symbols, FIRST_SIZE);
}

void frame_cache_deinit(struct frame_cache *cache) {
    namer_deinit(&cache->namer);
    free(cache->lines.slots);
    free(cache->symbols.slots);
    free(cache->chains.items);
    buffer_deinit(&cache->key);
}

static inline struct frame_slot slot_for(struct span text) {
    XXH128_hash_t hash = XXH3_128bits(text.data, text.size);
    return (struct frame_slot){.key = {hash.low64, hash.high64}};
}

/* All that a frame's name depends on. */
static struct span symbol_key(struct frame_cache *cache, const struct frame *frame) {
    struct buffer *key = &cache->key;
    key->size = 0;
    buffer_add(key, frame->symbol);
    buffer_add_char(key, '\n');
    buffer_add(key, frame->dso);
    buffer_add_char(key, '\n');
    buffer_add(key, frame->source);
    buffer_add_char(key, (char)(frame->space * 2 + frame->inlined));
    if (cache->settings->naming.addrs)
        buffer_add_number(key, frame->address);
    return buffer_span(key);
}

static struct frame_slot name_frame(struct frame_cache *cache, const struct frame *frame) {
    struct frame_slot slot = slot_for(symbol_key(cache, frame));
    const struct frame_slot *known = table_find(&cache->symbols, slot.key);
    if (known->count)
        return *known;
    slot.first = (uint32_t)cache->chains.count;
    namer_add_frame(&cache->namer, frame, &cache->chains);
    slot.count = (uint32_t)cache->chains.count - slot.first;
    if (slot.count == 1)
        slot.first = cache->chains.items[--cache->chains.count];
    table_add(&cache->symbols, slot);
    return slot;
}

__attribute__((noinline)) static bool learn(struct frame_cache *cache, struct span text,
                                            struct frame_slot *slot) {
    struct frame_line line;
    if (!frame_line_parse(span_cut(&text, '\n'), &line))
        return false;
    if (text.size)
        frame_line_add_source(&line, text, cache->settings->srcline);
    struct frame_slot named = name_frame(cache, &line.frame);
    slot->count = named.count;
    slot->first = named.first;
    table_add(&cache->lines, *slot);
    return true;
}

bool frame_cache_add(struct frame_cache *cache, struct span text, id_list *stack) {
    struct frame_slot slot = slot_for(text);
    const struct frame_slot *known = table_find(&cache->lines, slot.key);
    if (!known->count) {
        if (!learn(cache, text, &slot))
            return false;
        known = &slot;
    }
    if (known->count == 1)
        *VECTOR_PUSH(*stack) = known->first;
    else
        for (uint32_t i = 0; i < known->count; i++)
            *VECTOR_PUSH(*stack) = cache->chains.items[known->first + i];
    return true;
}
