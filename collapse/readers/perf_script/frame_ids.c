#include "collapse/readers/perf_script/frame_ids.h"

#include <stdlib.h>

void frame_ids_init(struct frame_ids *ids, const struct frame_ids_options *options) {
    *ids = (struct frame_ids){
        .options = *options,
        .frames.detail = options->detail,

    };
}

void frame_ids_deinit(struct frame_ids *ids) {
    raw_frames_deinit(&ids->frames);

    names_deinit(&ids->given);
    free(ids->group.items);
}

/* The last COUNT frames of the group as a given location. LINE is the last frame's. */
static uint32_t intern_given(struct frame_ids *ids, const struct frame_line *line, size_t count) {
    const struct raw_frame *holder = &line->frame;
    struct given_location head = {.count = (uint32_t)count};
    if ((count > 1 ? ids->options.detail.lines : ids->options.expand_inlines) && !holder->inlined &&
        holder->space == SPACE_USER && span_starts(holder->module, SPAN("/")) &&
        !span_equal(holder->function, SPAN("[unknown]"))) {
        head.address = holder->address;
        head.symbol_offset = line->has_offset ? line->offset : 0;
        head.flags = GIVEN_LOOK_UP | (ids->group_returns ? GIVEN_RETURNS : 0) |
                     (line->has_offset ? GIVEN_SYMBOL_OFFSET : 0);
    }
    return given_intern(&ids->given, &ids->frames.scratch, &head,
                        ids->group.items + ids->group.count - count);
}

/* Appends FRAME, the id of LINE. If it holds the calls that wait, they are replaced as well. */
static void add_grouped(struct frame_ids *ids, const struct frame_line *line, uint32_t frame,
                        id_list *stack) {
    const struct frame_detail *detail = &ids->options.detail;
    id_list *group = &ids->group;
    if (!group->count || ids->group_address != line->frame.address) {
        group->count = 0;
        ids->group_address = line->frame.address;
        ids->group_returns = ids->next_returns;
    }
    ids->next_returns = line->frame.space != SPACE_KERNEL;
    size_t calls = line->frame.inlined ? 0 : group->count;
    bool shares_module = (detail->libraries || detail->lines) && line->frame.module.size;
    for (size_t i = 0; shares_module && i < calls; i++) {
        struct raw_frame call = raw_frames_get(&ids->frames, group->items[i]);
        call.module = line->frame.module;
        group->items[i] = raw_frames_intern(&ids->frames, &call);
    }
    *VECTOR_PUSH(*group) = frame;
    stack->count -= calls;
    if (ids->options.looks_up)
        *VECTOR_PUSH(*stack) = intern_given(ids, line, calls + 1);
    else
        id_list_add(stack, &VECTOR_LAST(*group) - calls, calls + 1);
    if (!line->frame.inlined)
        group->count = 0;
}

bool frame_ids_add(struct frame_ids *ids, struct span text, id_list *stack) {
    struct frame_line line;
    struct span source = text;
    if (!frame_line_parse(span_cut(&source, '\n'), &line))
        return false;
    if (source.size)
        frame_line_add_source(&line, source, ids->options.keep_source_lines);
    uint32_t frame = raw_frames_intern(&ids->frames, &line.frame);
    if (ids->options.looks_up || ids->options.detail.libraries)
        add_grouped(ids, &line, frame, stack);
    else
        *VECTOR_PUSH(*stack) = frame;

    return true;
}
