#include "collapse/locations/frame_finder.h"

#include <stdlib.h>

void frame_finder_deinit(struct frame_finder *finder) {
    free(finder->found.items);
}

static void set_source(struct frame *frame, const struct source_frame *source) {
    frame->file = span_of(source->file ? source->file : "");
    frame->line = (uint32_t)source->line;
    frame->has_line = source->file != NULL;
    frame->shows_folder = false;
}

/*
 * Addresses come in order, so most are in the same function as the one before. That shows in the
 * symbol's pointer, if the symbol comes from a symbol table.
 */
static uint32_t intern_function(struct frame_finder *finder, const struct frame *frame,
                                bool is_from_table) {
    if (!is_from_table || frame->file.size || finder->table->detail.addresses)
        return frame_table_intern(finder->table, frame);
    if (frame->function.data != finder->last.function.data || frame->space != finder->last.space ||
        frame->module.data != finder->last.module.data) {
        finder->last = *frame;
        finder->last_id = frame_table_intern(finder->table, &finder->last);
    }
    return finder->last_id;
}

/* An inlined function must have the name of its out-of-line copy, to be summed with it. */
static struct span inlined_name(const struct frame_finder *finder, struct binary *binary,
                                const struct source_frame *frame) {
    const char *symbol = frame->copy && !finder->options->stay_mangled
                             ? symbol_table_find(binary_symbols(binary), frame->copy).name
                             : NULL;
    return span_of(symbol ? symbol : frame->name ? frame->name : "");
}

void frame_finder_add(struct frame_finder *finder, struct frame frame,
                      const struct resolution *resolution, bool returns, id_list *frames) {
    const struct symbol_options *options = finder->options;
    source_frames *found = &finder->found;
    found->count = 0;
    /* At a function's first byte, the byte before belongs to another function. */
    bool step_back = returns && resolution->address != resolution->symbol.start;
    if (resolution->binary && (options->inlines || options->lines))
        binary_source_frames(resolution->binary, resolution->address - step_back, options->lines,
                             found);
    if (!options->inlines)
        found->count = MIN(found->count, 1);

    for (size_t i = 0; i + 1 < found->count; i++) {
        struct frame inlined = frame;
        inlined.function = inlined_name(finder, resolution->binary, &found->items[i]);
        inlined.inlined = true;
        set_source(&inlined, &found->items[i]);
        *VECTOR_PUSH(*frames) = frame_table_intern(finder->table, &inlined);
    }
    if (found->count && options->lines)
        set_source(&frame, &VECTOR_LAST(*found));
    if (found->count && options->inlines && !frame.function.size && VECTOR_LAST(*found).name)
        frame.function = span_of(VECTOR_LAST(*found).name);
    *VECTOR_PUSH(*frames) = intern_function(
        finder, &frame, frame.function.size && frame.function.data == resolution->symbol.name);
}
