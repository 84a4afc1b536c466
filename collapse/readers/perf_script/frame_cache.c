#include "collapse/readers/perf_script/frame_cache.h"

#include <stdlib.h>

/* Addresses can differ without end, so a store that is full starts again. */
enum { STORE_SIZE = 4 << 20, LONGEST_STORED = 64 << 10, STORE_ALIGNMENT = 4 };

static const size_t SETS_SIZE = sizeof(uint32_t[1 << FRAME_CACHE_BITS][FRAME_CACHE_WAYS]);

static void forget_lines(struct frame_cache *cache) {
    memset(cache->sets, 0, SETS_SIZE);
    cache->stored = SETS_SIZE;
}

void frame_cache_init(struct frame_cache *cache, const struct frame_cache_options *options) {
    *cache = (struct frame_cache){
        .options = *options,
        .frames.detail = options->detail,
        .finder = {.options = options->expander ? options->expander->modules.options : NULL,
                   .table = &cache->frames},
        .inlined_calls = {.table = &cache->frames,
                          .expander = options->detail.lines ? options->expander : NULL},
        .store = xmalloc_huge(STORE_SIZE),
    };
    cache->sets = (void *)cache->store;
    forget_lines(cache);
}

void frame_cache_deinit(struct frame_cache *cache) {
    raw_frames_deinit(&cache->frames);
    free(cache->store);
    id_map_deinit(&cache->expanded_keys);
    id_map_deinit(&cache->addresses);
    free(cache->expansions.items);
    free(cache->expanded.items);
    inlined_calls_deinit(&cache->inlined_calls);
}

enum expansion { EXPAND_NOT, EXPAND_AT, EXPAND_BEFORE };

static enum expansion expansion_of(const struct frame_cache *cache, const struct raw_frame *frame) {
    const struct raw_frame *above = cache->has_above ? &cache->above : NULL;
    /* perf prints the frames that it expanded itself above their function, with its address. */
    if (frame->inlined || (above && above->inlined && above->address == frame->address))
        return EXPAND_NOT;
    return above && above->space != SPACE_KERNEL ? EXPAND_BEFORE : EXPAND_AT;
}

/* Appends the frame, whose id is PLAIN, with the calls that are inlined at its address. */
static void add_expanded(struct frame_cache *cache, const struct frame_line *line, uint32_t plain,
                         enum expansion expansion, id_list *stack) {
    const struct raw_frame *frame = &line->frame;
    if (expansion == EXPAND_NOT || !cache->options.expand_inlines) {
        *VECTOR_PUSH(*stack) = plain;
        return;
    }
    uint64_t address = id_map_intern(&cache->addresses, frame->address);
    uint64_t key = (address * 2 + (expansion == EXPAND_BEFORE)) << 32 | plain;
    struct id_range *range = ID_MAP_ITEM(&cache->expanded_keys, cache->expansions, key);
    if (!range->count) {
        range->first = (uint32_t)cache->expanded.count;
        expander_add_frames(cache->options.expander, &cache->finder, frame,
                            line->has_offset ? &line->offset : NULL, expansion == EXPAND_BEFORE,
                            &cache->expanded);
        range->count = (uint32_t)cache->expanded.count - range->first;
    }
    id_list_add(stack, cache->expanded.items + range->first, range->count);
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
        frame_line_add_source(&line, source, cache->options.keep_source_lines);
    uint32_t frame = raw_frames_intern(&cache->frames, &line.frame);
    enum expansion expansion = expansion_of(cache, &line.frame);
    bool returns = cache->has_above && cache->above.space != SPACE_KERNEL;
    cache->above = line.frame;
    cache->has_above = true;
    if ((cache->options.detail.libraries || cache->inlined_calls.expander) &&
        inlined_calls_take(&cache->inlined_calls, &line, frame, returns, stack))
        return true;
    if (cache->options.expander) {
        add_expanded(cache, &line, frame, expansion, stack);
        return true;
    }
    *VECTOR_PUSH(*stack) = frame;
    if (rest.size && text.size < LONGEST_STORED && !frame_cache_awaits_frame(cache))
        remember(cache, span_between(text.data, span_end(rest)),
                 &(struct known_frame){.frame = frame,
                                       .lines = source.size ? 2 : 1,
                                       .size = (uint32_t)text.size + 1});
    return true;
}
