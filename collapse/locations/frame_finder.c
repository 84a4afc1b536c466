#include "collapse/locations/frame_finder.h"

enum { MOST_NOTES = 5 };

void frame_finder_set_source(struct raw_frame *frame, const struct source_frame *source) {
    frame->file = span_of(source->file ? source->file : "");
    frame->line = source->line;
    frame->has_line = source->file != NULL;
    frame->shows_folder = false;
}

/*
 * Addresses come in order, so most are in the same function as the one before. That shows in the
 * symbol's pointer, if the symbol comes from a symbol table.
 */
static uint32_t intern_function(struct frame_finder *finder, const struct raw_frame *frame,
                                bool is_from_table) {
    if (!is_from_table || frame->file.size || frame->place.address ||
        finder->table->detail.addresses)
        return raw_frames_intern(finder->table, frame);
    if (frame->function.data != finder->last.function.data ||
        frame->place.unit != finder->last.place.unit || frame->space != finder->last.space ||
        frame->module.data != finder->last.module.data) {
        finder->last = *frame;
        finder->last_id = raw_frames_intern(finder->table, &finder->last);
    }
    return finder->last_id;
}

/* An inlined function must have the name of its out-of-line copy, to be summed with it. */
static struct span inlined_name(const struct frame_finder *finder, struct binary *binary,
                                const struct source_frame *frame) {
    const char *symbol = frame->copy && !finder->options->stay_mangled
                             ? symbol_table_find(binary_symbols(binary), frame->copy).name
                             : NULL;
    return span_of(symbol ? symbol : frame->name);
}

uint64_t frame_finder_source_address(const struct resolution *resolution, bool returns) {
    /* At a function's first byte, the byte before belongs to another function. */
    return resolution->address - (returns && resolution->address != resolution->symbol.start);
}

void frame_finder_add(struct frame_finder *finder, struct raw_frame *frame,
                      const struct resolution *resolution, struct source_stack source,
                      id_list *frames) {
    for (size_t i = 0; i + 1 < source.count; i++) {
        struct raw_frame inlined = *frame;
        inlined.function = inlined_name(finder, resolution->binary, &source.frames[i]);
        inlined.inlined = true;
        frame_finder_set_source(&inlined, &source.frames[i]);
        *VECTOR_PUSH(*frames) = raw_frames_intern(finder->table, &inlined);
    }
    const struct source_frame *real = source.count ? &source.frames[source.count - 1] : NULL;
    if (real && finder->options->lines)
        frame_finder_set_source(frame, real);
    if (real && real->name && !frame->function.size)
        frame->function = span_of(real->name);
    *VECTOR_PUSH(*frames) = intern_function(
        finder, frame, frame->function.size && frame->function.data == resolution->symbol.name);
}

void frame_finder_report(const struct modules *modules, struct messages *messages,
                         const char *input_name) {
    size_t count = 0, missing = 0;
    const char *first_missing = NULL;
    for (size_t i = 0; i < modules->list.count; i++) {
        const struct module *module = modules->list.items[i];
        if (module->only_adds_source && !module->binary && !missing++)
            first_missing = module->identity.path;
        if (module->binary && module->binary->dwarf_problem && count++ < MOST_NOTES)
            messages_note(messages, "%s: inlined calls or lines of %s are left out, as %s",
                          input_name, module->identity.path, module->binary->dwarf_problem);
    }
    if (count > MOST_NOTES)
        messages_note(messages, "%s: inlined calls or lines of %zu more file%s are left out too",
                      input_name, count - MOST_NOTES, plural(count - MOST_NOTES));
    if (missing)
        messages_note(messages,
                      "%s: no inlined calls from %zu missing file%s, such as %s; point --symfs at "
                      "the files that ran",
                      input_name, missing, plural(missing), first_missing);
}
