#include "collapse/locations/resolver.h"

#include <stdlib.h>

void resolver_deinit(struct resolver *resolver) {
    free(resolver->frames.items);
    buffer_deinit(&resolver->source);
}

static struct span source_of(struct resolver *resolver, const struct source_frame *frame) {
    resolver->source.size = 0;
    if (frame->file)
        buffer_printf(&resolver->source, "%s:%d", span_basename(span_of(frame->file)).data,
                      frame->line);
    return buffer_span(&resolver->source);
}

/* Addresses come in order, so most are in the function before. LASTING says that its text stays. */
static void add_function(struct resolver *resolver, const struct frame *frame, bool lasting,
                         id_list *stack) {
    bool plain = lasting && frame->symbol.size && !frame->source.size;
    if (plain && frame->symbol.data == resolver->last.symbol.data &&
        frame->space == resolver->last.space) {
        *VECTOR_PUSH(*stack) = resolver->last_name;
        return;
    }
    size_t before = stack->count;
    namer_add_frame(resolver->namer, frame, stack);
    if (plain && stack->count == before + 1) {
        resolver->last = *frame;
        resolver->last_name = VECTOR_LAST(*stack);
    }
}

/* An inlined function must have the name of its out-of-line copy, to be summed with it. */
static struct span inlined_name(const struct resolver *resolver, struct binary *binary,
                                const struct source_frame *frame) {
    const char *symbol = frame->copy && !resolver->namer->options->no_demangle
                             ? symbol_table_find(binary_symbols(binary), frame->copy).name
                             : NULL;
    return span_of(symbol ? symbol : frame->name ? frame->name : "");
}

void resolver_add_frames(struct resolver *resolver, struct frame frame,
                         const struct resolution *resolution, bool returns, id_list *stack) {
    const struct symbol_options *options = resolver->options;
    source_frames *found = &resolver->frames;
    found->count = 0;
    /* The byte before a function's first belongs to another, whose inlined calls are not its own.
     */
    bool step_back = returns && resolution->address != resolution->symbol.start;
    if (resolution->binary && (options->inlines || options->lines))
        binary_source_frames(resolution->binary, resolution->address - step_back, options->lines,
                             found);
    if (!options->inlines)
        found->count = MIN(found->count, 1);

    for (size_t i = 0; i + 1 < found->count; i++) {
        struct frame inlined = frame;
        inlined.symbol = inlined_name(resolver, resolution->binary, &found->items[i]);
        inlined.source = source_of(resolver, &found->items[i]);
        inlined.inlined = true;
        namer_add_frame(resolver->namer, &inlined, stack);
    }
    if (found->count && options->lines)
        frame.source = source_of(resolver, &VECTOR_LAST(*found));
    if (found->count && options->inlines && !frame.symbol.size && VECTOR_LAST(*found).name)
        frame.symbol = span_of(VECTOR_LAST(*found).name);
    add_function(resolver, &frame, frame.symbol.data == resolution->symbol.name, stack);
}
