#include "collapse/readers/perf_script/expander.h"

#include <stdlib.h>

#include "collapse/naming/tidy.h"
#include "collapse/symbols/elf/demangle.h"

enum { PAGE = 4096 };

void expander_deinit(struct expander *expander) {
    modules_deinit(&expander->modules);
    free(expander->biases.items);
}

/* COMPARE is given the symbol and then the printed name, both in their plain form. */
static bool names_agree(struct span printed, const char *symbol,
                        bool (*compare)(struct span, struct span)) {
    struct buffer a = {0}, b = {0};
    demangle(&a, span_of(symbol));
    demangle(&b, printed);
    bool agree =
        compare(tidy_without_arguments(buffer_span(&a)), tidy_without_arguments(buffer_span(&b)));
    buffer_deinit(&a);
    buffer_deinit(&b);
    return agree;
}

static bool fits(struct resolution *guess, uint64_t address, const struct raw_frame *frame,
                 const uint64_t *symbol_offset) {
    guess->address = address;
    guess->symbol = symbol_table_find(binary_symbols(guess->binary), address);
    return guess->symbol.name &&
           (!symbol_offset || address - guess->symbol.start == *symbol_offset) &&
           names_agree(frame->function, guess->symbol.name, span_equal);
}

/* perf prints an offset in the file, or else the address in memory, which is whole pages away. */
static bool locate(struct resolution *guess, uint64_t *bias, const struct raw_frame *frame,
                   const uint64_t *symbol_offset) {
    uint64_t address;
    if ((elf_file_address(guess->binary->file, frame->address, &address) &&
         fits(guess, address, frame, symbol_offset)) ||
        fits(guess, frame->address - *bias, frame, symbol_offset) ||
        fits(guess, frame->address, frame, symbol_offset))
        return true;
    const struct ranges *symbols = &binary_symbols(guess->binary)->ranges;
    for (size_t i = 0; symbol_offset && i < symbols->list.count; i++) {
        address = symbols->list.items[i].start + *symbol_offset;
        if ((frame->address - address) % PAGE == 0 && fits(guess, address, frame, symbol_offset)) {
            *bias = frame->address - address;
            return true;
        }
    }
    return false;
}

/* The caller holds the lock. The result has no binary if the frame is not found. */
static struct resolution resolve(struct expander *expander, const struct raw_frame *frame,
                                 const uint64_t *symbol_offset) {
    struct resolution resolution = {0};
    if (frame->space == SPACE_USER && span_starts(frame->module, SPAN("/")) &&
        !span_equal(frame->function, SPAN("[unknown]"))) {
        struct module *module =
            modules_intern(&expander->modules, frame->module, (struct module){.kind = MODULE_FILE});
        while (expander->biases.count <= module->id)
            *VECTOR_PUSH(expander->biases) = 0;
        module_open(module, &expander->modules);
        resolution.binary = module->binary;
        if (module->binary &&
            !locate(&resolution, &expander->biases.items[module->id], frame, symbol_offset))
            resolution.binary = NULL;
    }
    return resolution;
}

static struct source_stack find_source(const struct resolution *resolution, bool returns) {
    return resolution->binary ? binary_find_source(resolution->binary,
                                                   frame_finder_source_address(resolution, returns))
                              : (struct source_stack){0};
}

void expander_add_frames(struct expander *expander, struct frame_finder *finder,
                         const struct raw_frame *frame, const uint64_t *symbol_offset, bool returns,
                         id_list *stack) {
    pthread_mutex_lock(&expander->lock);
    struct resolution resolution = resolve(expander, frame, symbol_offset);
    struct raw_frame own = *frame;
    frame_finder_add(finder, &own, &resolution, find_source(&resolution, returns), stack);
    pthread_mutex_unlock(&expander->lock);
}

/* perf prints a function that has no linkage name without its scopes. */
static bool is_same_but_for_scopes(struct span whole, struct span printed) {
    return span_eat_end(&whole, printed) && (!whole.size || span_last(whole) == ':');
}

void expander_add_with_lines(struct expander *expander, struct raw_frames *table,
                             struct raw_frame *frames, size_t count, const uint64_t *symbol_offset,
                             bool returns, id_list *stack) {
    pthread_mutex_lock(&expander->lock);
    struct resolution resolution = resolve(expander, &frames[count - 1], symbol_offset);
    struct source_stack source = find_source(&resolution, returns);
    /* perf expands a return address as it stands, which may be in other calls than the call is. */
    for (size_t depth = 1; depth <= MIN(count, source.count); depth++) {
        struct raw_frame *frame = &frames[count - depth];
        const struct source_frame *found = &source.frames[source.count - depth];
        if (depth > 1 &&
            !(found->name && names_agree(frame->function, found->name, is_same_but_for_scopes)))
            break;
        if (!frame->has_line)
            frame_finder_set_source(frame, found);
    }
    for (size_t i = 0; i < count; i++)
        *VECTOR_PUSH(*stack) = raw_frames_intern(table, &frames[i]);
    pthread_mutex_unlock(&expander->lock);
}

void expander_report(const struct expander *expander, struct messages *messages,
                     const char *input_name) {
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < expander->modules.list.count; i++) {
        const struct module *module = expander->modules.list.items[i];
        if (!module->binary && !count++)
            first = module->identity.path;
    }
    frame_finder_report(&expander->modules, messages, input_name);
    if (count)
        messages_note(messages,
                      "%s: no inlined calls from %zu missing file%s, such as %s; point --symfs at "
                      "the files that ran",
                      input_name, count, plural(count), first);
}
