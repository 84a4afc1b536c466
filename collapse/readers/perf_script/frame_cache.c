#include "collapse/readers/perf_script/frame_cache.h"

#include <stdlib.h>

/* Addresses can differ without end, so a store that is full starts again. */
enum { STORE_SIZE = 4 << 20, LONGEST_STORED = UINT16_MAX, STORE_ALIGNMENT = 4 };

static const size_t SETS_SIZE = sizeof(struct frame_slot[1 << FRAME_CACHE_BITS][FRAME_CACHE_WAYS]);

static void forget_lines(struct frame_cache *cache) {
    memset(cache->sets, 0, SETS_SIZE);
    cache->stored = SETS_SIZE;
}

void frame_cache_init(struct frame_cache *cache, const struct frame_cache_options *options) {
    *cache = (struct frame_cache){
        .options = *options,
        .frames.detail = options->detail,
        .store = xmalloc_huge(STORE_SIZE),
    };
    cache->sets = (void *)cache->store;
    forget_lines(cache);
}

void frame_cache_deinit(struct frame_cache *cache) {
    raw_frames_deinit(&cache->frames);
    free(cache->store);
    names_deinit(&cache->given);
    free(cache->group.items);
}

/* The last COUNT frames of the group as a given location. LINE is the last frame's. */
static uint32_t intern_given(struct frame_cache *cache, const struct frame_line *line,
                             size_t count) {
    const struct raw_frame *holder = &line->frame;
    struct given_location head = {.count = (uint32_t)count};
    if ((count > 1 ? cache->options.detail.lines : cache->options.expand_inlines) &&
        !holder->inlined && holder->space == SPACE_USER && span_starts(holder->module, SPAN("/")) &&
        !span_equal(holder->function, SPAN("[unknown]"))) {
        head.address = holder->address;
        head.symbol_offset = line->has_offset ? line->offset : 0;
        head.flags = GIVEN_LOOK_UP | (cache->group_returns ? GIVEN_RETURNS : 0) |
                     (line->has_offset ? GIVEN_SYMBOL_OFFSET : 0);
    }
    return given_intern(&cache->given, &cache->frames.scratch, &head,
                        cache->group.items + cache->group.count - count);
}

/* Appends FRAME, the id of LINE. If it holds the calls that wait, they are replaced as well. */
static void add_grouped(struct frame_cache *cache, const struct frame_line *line, uint32_t frame,
                        id_list *stack) {
    const struct frame_detail *detail = &cache->options.detail;
    id_list *group = &cache->group;
    if (!group->count || cache->group_address != line->frame.address) {
        group->count = 0;
        cache->group_address = line->frame.address;
        cache->group_returns = cache->next_returns;
    }
    cache->next_returns = line->frame.space != SPACE_KERNEL;
    size_t calls = line->frame.inlined ? 0 : group->count;
    bool shares_module = (detail->libraries || detail->lines) && line->frame.module.size;
    for (size_t i = 0; shares_module && i < calls; i++) {
        struct raw_frame call = raw_frames_get(&cache->frames, group->items[i]);
        call.module = line->frame.module;
        group->items[i] = raw_frames_intern(&cache->frames, &call);
    }
    *VECTOR_PUSH(*group) = frame;
    stack->count -= calls;
    if (cache->options.looks_up)
        *VECTOR_PUSH(*stack) = intern_given(cache, line, calls + 1);
    else
        id_list_add(stack, &VECTOR_LAST(*group) - calls, calls + 1);
    if (!line->frame.inlined)
        group->count = 0;
}

/* TEXT goes on past the frame, which has SIZE bytes. */
static void remember(struct frame_cache *cache, struct span text, size_t size,
                     const struct known_frame *known) {
    size_t known_size;
    if (text.size < FRAME_KEY_END ||
        (frame_cache_find(cache, text, &known_size) && known_size == size))
        return;
    size_t room = (sizeof *known + size + STORE_ALIGNMENT - 1) & -(size_t)STORE_ALIGNMENT;
    if (cache->stored + room > STORE_SIZE)
        forget_lines(cache);
    char *entry = cache->store + cache->stored;
    memcpy(entry, known, sizeof *known);
    memcpy(entry + sizeof *known, text.data, size);
    struct frame_slot slot = {.offset = (uint32_t)cache->stored, .size = (uint16_t)size};
    struct frame_slot *set = frame_cache_set(cache, text.data, &slot.tag);
    memmove(set + 1, set, (FRAME_CACHE_WAYS - 1) * sizeof *set);
    set[0] = slot;
    cache->stored += room;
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
    if (cache->options.looks_up || cache->options.detail.libraries)
        add_grouped(cache, &line, frame, stack);
    else
        *VECTOR_PUSH(*stack) = frame;
    if (rest.size && text.size < LONGEST_STORED && !cache->options.looks_up &&
        !frame_cache_awaits_frame(cache))
        remember(cache, span_between(text.data, span_end(rest)), text.size + 1,
                 &(struct known_frame){.frame = frame, .lines = source.size ? 2 : 1});
    return true;
}
