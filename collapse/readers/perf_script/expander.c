#include "collapse/readers/perf_script/expander.h"

#include <stdlib.h>

#include "collapse/naming/tidy.h"
#include "collapse/symbols/elf/demangle.h"

enum { PAGE = 4096 };

void expander_deinit(struct expander *expander) {
    modules_deinit(&expander->modules);
    free(expander->biases.items);
}

static bool is_same_name(struct span printed, const char *symbol) {
    struct buffer a = {0}, b = {0};
    demangle(&a, printed);
    demangle(&b, span_of(symbol));
    bool same = span_equal(tidy_without_arguments(buffer_span(&a)),
                           tidy_without_arguments(buffer_span(&b)));
    buffer_deinit(&a);
    buffer_deinit(&b);
    return same;
}

static bool fits(struct resolution *guess, uint64_t address, const struct frame *frame,
                 const uint64_t *symbol_offset) {
    guess->address = address;
    guess->symbol = symbol_table_find(binary_symbols(guess->binary), address);
    return guess->symbol.name &&
           (!symbol_offset || address - guess->symbol.start == *symbol_offset) &&
           is_same_name(frame->function, guess->symbol.name);
}

/* perf prints an offset in the file, or else the address in memory, which is whole pages away. */
static bool locate(struct resolution *guess, uint64_t *bias, const struct frame *frame,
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

void expander_add_frames(struct expander *expander, struct frame_finder *finder,
                         const struct frame *frame, const uint64_t *symbol_offset, bool returns,
                         id_list *stack) {
    struct resolution resolution = {0};
    pthread_mutex_lock(&expander->lock);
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
    struct source_stack source = {0};
    if (resolution.binary)
        source = binary_find_source(resolution.binary,
                                    frame_finder_source_address(&resolution, returns));
    frame_finder_add(finder, *frame, &resolution, source, stack);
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
