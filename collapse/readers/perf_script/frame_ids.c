#include "collapse/readers/perf_script/frame_ids.h"

#include <stdlib.h>

struct site {
    uint32_t given[2]; /* By whether the address is a return address. NO_ID until it is needed. */
    bool is_kernel;
};

void frame_ids_init(struct frame_ids *ids, const struct frame_ids_options *options) {
    *ids = (struct frame_ids){.options = *options, .frames.detail = options->detail};
}

void frame_ids_deinit(struct frame_ids *ids) {
    raw_frames_deinit(&ids->frames);
    names_deinit(&ids->sites);
    free(ids->site_list.items);
    names_deinit(&ids->given);
    free(ids->group.items);
}

/* The last COUNT frames of the group as a site. LINE is the last frame's. */
static uint32_t intern_site(struct frame_ids *ids, const struct frame_line *line, size_t count) {
    const struct raw_frame *holder = &line->frame;
    struct given_location head = {.count = (uint32_t)count};
    if ((count > 1 ? ids->options.detail.lines : ids->options.expand_inlines) && !holder->inlined &&
        holder->space == SPACE_USER && span_starts(holder->module, SPAN("/")) &&
        !span_equal(holder->function, SPAN("[unknown]"))) {
        head.address = holder->address;
        head.symbol_offset = line->has_offset ? line->offset : 0;
        head.flags = GIVEN_LOOK_UP | (line->has_offset ? GIVEN_SYMBOL_OFFSET : 0);
    }
    uint32_t id = given_intern(&ids->sites, &ids->frames.scratch, &head,
                               ids->group.items + ids->group.count - count);
    if (id == ids->site_list.count)
        *VECTOR_PUSH(ids->site_list) =
            (struct site){.given = {NO_ID, NO_ID}, .is_kernel = holder->space == SPACE_KERNEL};
    return id;
}

static uint32_t intern_given(struct frame_ids *ids, uint32_t site, bool returns) {
    const struct given_location *location = (const void *)names_get(&ids->sites, site).data;
    struct given_location head = *location;
    if (returns && (head.flags & GIVEN_LOOK_UP))
        head.flags |= GIVEN_RETURNS;
    return given_intern(&ids->given, &ids->frames.scratch, &head, location->frames);
}

/* The leaf's address is exact, and so is the one at which the kernel was entered. */
void frame_ids_place_sites(struct frame_ids *ids, uint32_t *stack, size_t depth) {
    bool returns = false;
    for (size_t at = 0; at < depth; at++) {
        struct site *site = &ids->site_list.items[stack[at]];
        if (site->given[returns] == NO_ID)
            site->given[returns] = intern_given(ids, stack[at], returns);
        stack[at] = site->given[returns];
        returns = !site->is_kernel;
    }
}

/* Appends FRAME, the id of LINE. If it holds the calls that wait, they are replaced as well. */
static void add_grouped(struct frame_ids *ids, const struct frame_line *line, uint32_t frame,
                        id_list *stack) {
    const struct frame_detail *detail = &ids->options.detail;
    id_list *group = &ids->group;
    if (!group->count || ids->group_address != line->frame.address) {
        group->count = 0;
        ids->group_address = line->frame.address;
    }
    size_t calls = line->frame.inlined ? 0 : group->count;
    bool shares_module = (detail->libraries || detail->lines) && line->frame.module.size;
    for (size_t i = 0; shares_module && i < calls; i++) {
        struct raw_frame call = raw_frames_get(&ids->frames, group->items[i]);
        call.module = line->frame.module;
        group->items[i] = raw_frames_intern(&ids->frames, &call);
    }
    *VECTOR_PUSH(*group) = frame;
    stack->count -= calls;
    ids->last_took_calls = ids->options.looks_up && calls;
    if (ids->options.looks_up)
        *VECTOR_PUSH(*stack) = intern_site(ids, line, calls + 1);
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
