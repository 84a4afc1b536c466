#include "collapse/locations/given.h"

#include "collapse/symbols/elf/demangle.h"
#include "collapse/symbols/tidy.h"

enum { PAGE = 4096 };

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

static bool fits(struct resolution *guess, uint64_t address, const struct given_location *given,
                 struct span function) {
    guess->address = address;
    guess->symbol = symbol_table_find(binary_symbols(guess->binary), address);
    return guess->symbol.name &&
           (!(given->flags & GIVEN_SYMBOL_OFFSET) ||
            address - guess->symbol.start == given->symbol_offset) &&
           names_agree(function, guess->symbol.name, span_equal);
}

/* perf prints an offset in the file, or else the address in memory, which is whole pages away. */
static bool locate(struct resolution *guess, uint64_t *bias, const struct given_location *given,
                   struct span function) {
    uint64_t address;
    if ((elf_file_address(guess->binary->file, given->address, &address) &&
         fits(guess, address, given, function)) ||
        fits(guess, given->address - *bias, given, function) ||
        fits(guess, given->address, given, function))
        return true;
    const struct ranges *symbols = &binary_symbols(guess->binary)->ranges;
    for (size_t i = 0; (given->flags & GIVEN_SYMBOL_OFFSET) && i < symbols->list.count; i++) {
        address = symbols->list.items[i].start + given->symbol_offset;
        if ((given->address - address) % PAGE == 0 && fits(guess, address, given, function)) {
            *bias = given->address - address;
            return true;
        }
    }
    return false;
}

uint64_t given_source_address(const struct locations *locations, const struct address *address,
                              struct binary *binary, uint64_t *bias) {
    const struct given_location *given = locations_given(locations, address);
    struct resolution guess = {.binary = binary};
    struct raw_frame holder = raw_frames_get(&locations->given_frames, given_holder(given));
    return locate(&guess, bias, given, holder.function)
               ? frame_finder_source_address(&guess, given->flags & GIVEN_RETURNS)
               : 0;
}

/* perf prints a function that has no linkage name without its scopes. */
static bool is_same_but_for_scopes(struct span whole, struct span printed) {
    return span_eat_end(&whole, printed) && (!whole.size || span_last(whole) == ':');
}

void given_add_frames(const struct locations *locations, const struct address *address,
                      struct frame_finder *finder, struct source_stack source, id_list *frames) {
    const struct given_location *given = locations_given(locations, address);
    if (given->count == 1 && source.count) {
        struct raw_frame frame = raw_frames_get(&locations->given_frames, given_holder(given));
        struct resolution found = {.binary =
                                       locations->modules.list.items[address->module]->binary};
        frame.address = given->address;
        frame_finder_add(finder, &frame, &found, source, frames);
        return;
    }
    VECTOR_RESERVE(*frames, frames->count + given->count);
    frames->count += given->count;
    for (size_t depth = 1; depth <= given->count; depth++) {
        struct raw_frame frame =
            raw_frames_get(&locations->given_frames, given->frames[given->count - depth]);
        const struct source_frame *found =
            depth <= source.count ? &source.frames[source.count - depth] : NULL;
        /* perf expands a return address as it stands, so its calls may differ from those found. */
        if (found && depth > 1 &&
            !(found->name && names_agree(frame.function, found->name, is_same_but_for_scopes))) {
            source.count = 0;
        } else if (found) {
            frame.function = depth > 1 ? span_of(found->name) : frame.function;
            if (!frame.has_line)
                frame_finder_set_source(&frame, found);
        }
        frames->items[frames->count - depth] = raw_frames_intern(finder->table, &frame);
    }
}
