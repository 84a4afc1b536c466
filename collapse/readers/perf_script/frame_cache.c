#include "collapse/readers/perf_script/frame_cache.h"

#include <stdlib.h>

void frame_cache_init(struct frame_cache *cache, const struct frame_cache_options *options) {
    *cache = (struct frame_cache){
        .options = *options,
        .frames.detail = options->detail,

    };
}

void frame_cache_deinit(struct frame_cache *cache) {
    raw_frames_deinit(&cache->frames);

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

bool frame_cache_add(struct frame_cache *cache, struct span text, id_list *stack) {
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

    return true;
}
