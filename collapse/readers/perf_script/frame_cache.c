#include "collapse/readers/perf_script/frame_cache.h"

#include <stdlib.h>

/* Addresses can differ without end, so a store that is full starts again. */
enum { STORE_SIZE = 4 << 20, LONGEST_STORED = 64 << 10, STORE_ALIGNMENT = 4 };

static const size_t SETS_SIZE = sizeof(uint32_t[1 << FRAME_CACHE_BITS][FRAME_CACHE_WAYS]);

static void forget_lines(struct frame_cache *cache) {
    memset(cache->sets, 0, SETS_SIZE);
    cache->stored = SETS_SIZE;
}

void frame_cache_init(struct frame_cache *cache, const struct fold_settings *settings,
                      struct names *names, struct expander *expander) {
    *cache = (struct frame_cache){.settings = settings,
                                  .namer = {.options = &settings->naming, .names = names}};
    cache->expander = expander;
    cache->resolver = (struct resolver){.options = expander ? expander->modules.options : NULL,
                                        .namer = &cache->namer};
    cache->store = xmalloc_huge(STORE_SIZE);
    cache->sets = (void *)cache->store;
    forget_lines(cache);
}

void frame_cache_deinit(struct frame_cache *cache) {
    namer_deinit(&cache->namer);
    resolver_deinit(&cache->resolver);
    free(cache->store);
    names_deinit(&cache->symbols);
    free(cache->symbol_chains.items);
    free(cache->chains.items);
    buffer_deinit(&cache->key);
}

enum expansion { EXPAND_NOT, EXPAND_AT, EXPAND_BEFORE };

static enum expansion expansion_of(const struct frame_cache *cache, const struct frame *frame) {
    const struct frame *above = cache->has_above ? &cache->above : NULL;
    /* perf prints the frames that it expanded itself above their function, with its address. */
    if (!cache->expander || frame->inlined ||
        (above && above->inlined && above->address == frame->address))
        return EXPAND_NOT;
    return above && above->space != SPACE_KERNEL ? EXPAND_BEFORE : EXPAND_AT;
}

/* All that a frame's name depends on. */
static struct span symbol_key(struct frame_cache *cache, const struct frame *frame,
                              enum expansion expansion) {
    struct buffer *key = &cache->key;
    key->size = 0;
    buffer_add(key, frame->symbol);
    buffer_add_char(key, '\n');
    buffer_add(key, frame->dso);
    buffer_add_char(key, '\n');
    buffer_add(key, frame->source);
    buffer_add_char(key, (char)(frame->space * 2 + frame->inlined));
    buffer_add_char(key, (char)expansion);
    if (cache->settings->naming.addrs || expansion)
        buffer_add_number(key, frame->address);
    return buffer_span(key);
}

static struct frame_chain name_frame(struct frame_cache *cache, const struct frame_line *line) {
    const struct frame *frame = &line->frame;
    enum expansion expansion = expansion_of(cache, frame);
    cache->above = *frame;
    cache->has_above = true;
    uint32_t id = names_intern(&cache->symbols, symbol_key(cache, frame, expansion));
    if (id < cache->symbol_chains.count)
        return cache->symbol_chains.items[id];
    struct frame_chain chain = {.first = (uint32_t)cache->chains.count};
    if (expansion)
        expander_add_frames(cache->expander, &cache->resolver, frame,
                            line->has_offset ? &line->offset : NULL, expansion == EXPAND_BEFORE,
                            &cache->chains);
    else
        namer_add_frame(&cache->namer, frame, &cache->chains);
    chain.count = (uint32_t)cache->chains.count - chain.first;
    if (chain.count == 1)
        chain.first = cache->chains.items[--cache->chains.count];
    return *VECTOR_PUSH(cache->symbol_chains) = chain;
}

/* TEXT goes on past the frame, and KNOWN says how far the frame reaches. */
static void remember(struct frame_cache *cache, struct span text, const struct known_frame *known) {
    const struct known_frame *already = frame_cache_find(cache, text);
    if (text.size < FRAME_KEY_END || (already && already->size == known->size))
        return;
    size_t size = (sizeof *known + known->size + STORE_ALIGNMENT - 1) & -(size_t)STORE_ALIGNMENT;
    if (cache->stored + size > STORE_SIZE)
        forget_lines(cache);
    char *place = cache->store + cache->stored;
    memcpy(place, known, sizeof *known);
    memcpy(place + sizeof *known, text.data, known->size);
    uint32_t *set = frame_cache_set(cache, text.data);
    memmove(set + 1, set, (FRAME_CACHE_WAYS - 1) * sizeof *set);
    set[0] = (uint32_t)cache->stored;
    cache->stored += size;
}

bool frame_cache_add(struct frame_cache *cache, struct span text, struct span rest,
                     id_list *stack) {
    struct frame_line line;
    struct span source = text;
    if (!frame_line_parse(span_cut(&source, '\n'), &line))
        return false;
    if (source.size)
        frame_line_add_source(&line, source, cache->settings->srcline);
    struct frame_chain chain = name_frame(cache, &line);
    frame_cache_push(cache, chain, stack);
    if (rest.size && text.size < LONGEST_STORED && !cache->expander)
        remember(cache, span_between(text.data, span_end(rest)),
                 &(struct known_frame){.chain = chain,
                                       .lines = source.size ? 2 : 1,
                                       .size = (uint32_t)text.size + 1});
    return true;
}
