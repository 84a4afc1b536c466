#include "collapse/naming/location_names.h"

#include <stdlib.h>

#include "lib/threads/pipeline.h"

enum { LOCATIONS_A_PIECE = 8192 };

/* What a location does to a stack that reaches it. Tasks and labels are not code. */
enum ending { NOT_CODE, GOES_ON, ENDS_BEFORE, ENDS_AFTER };

static inline void add_frame_names(const struct frame_names *names, uint32_t frame, id_list *out) {
    struct id_range range = names->by_frame[frame];
    for (uint32_t at = range.count; at--;)
        *VECTOR_PUSH(*out) = names->ids.items[range.first + at];
}

void location_names_add(const struct location_names *names, uint32_t location, id_list *out) {
    const struct locations *locations = names->pass->locations;
    if (location_is_address(location)) {
        struct id_range range = locations->frames_of_address.items[location];
        for (uint32_t at = range.count; at--;)
            add_frame_names(&names->frames, locations->resolved.items[range.first + at], out);
    } else if (location != NO_ID) {
        add_frame_names(&names->frames, frame_of_location(location), out);
    }
}

static void fill_quick_table(void *context, size_t first, size_t end) {
    const struct location_names *names = context;
    id_list ids = {0};
    for (size_t i = first; i < end; i++, ids.count = 0) {
        uint32_t location = (uint32_t)i - (uint32_t)(names->quick - names->quick_table);
        location_names_add(names, location, &ids);
        uint32_t entry = ids.count == 1 && ids.items[0] <= UINT32_MAX >> MARK_BITS
                             ? ids.items[0] << MARK_BITS
                             : NOT_ONE_NAME;
        bool has_problem = symbol_problems_at(names->pass->problems, location) != NO_ID;
        names->quick_table[i] = entry | (has_problem ? HAS_PROBLEM : 0);
    }
    free(ids.items);
}

static bool is_dropped(const struct location_names *names, uint32_t id, struct span symbol) {
    const struct naming_pass *pass = names->pass;
    struct id_range range = names->frames.by_frame[id];
    const uint32_t *ids = names->frames.ids.items;
    return pass->stack_end.test(pass->stack_end.context, symbol,
                                range.count ? frame_at(pass->frames, ids[range.first])->function
                                            : SPAN(""));
}

/* A dropped call that was inlined is taken from the address, with the calls after it. */
static enum ending prune_address(struct locations *locations, uint32_t address,
                                 const bool *dropped) {
    struct id_range *range = &locations->frames_of_address.items[address];
    uint32_t end = range->first + range->count, passed = 0;
    while (passed < range->count && !dropped[locations->resolved.items[end - 1 - passed]])
        passed++;
    enum ending ending = passed == range->count ? GOES_ON : passed ? ENDS_AFTER : ENDS_BEFORE;
    /* Under --no-inline a reader may have kept inlined calls for this test alone. */
    range->count = !locations_keep_inlined(locations) ? 1 : passed ? passed : range->count;
    range->first = end - range->count;
    return ending;
}

static void find_endings(struct location_names *names) {
    struct locations *locations = names->pass->locations;
    uint32_t count = raw_frames_count(&locations->frames);
    bool *dropped = xcalloc(count, sizeof *dropped);
    names->endings = xcalloc(count + 1 + locations->addresses.count, sizeof *names->endings);
    uint8_t *by_location = names->endings + count + 1;
    for (uint32_t id = 0; id < count; id++) {
        struct raw_frame frame = raw_frames_get(&locations->frames, id);
        dropped[id] = is_dropped(names, id, frame.function);
        if (frame.kind == RAW_CODE)
            by_location[(int32_t)location_of_frame(id)] = dropped[id] ? ENDS_BEFORE : GOES_ON;
    }
    for (uint32_t id = 0; id < locations->addresses.count; id++)
        by_location[id] = (uint8_t)prune_address(locations, id, dropped);
    free(dropped);
}

void location_names_cut(const struct location_names *names, struct stack_delta *stack,
                        struct stack_cut *cut) {
    const uint8_t *by_location = names->endings + (names->quick - names->quick_table);
    cut->end = cut->end <= stack->shared ? cut->end : 0;
    cut->first_whole = cut->first_whole <= stack->shared ? cut->first_whole : 0;
    for (uint32_t at = stack->shared; !cut->end && at < stack->depth; at++) {
        enum ending ending = by_location[(int32_t)stack->own[at - stack->shared]];
        if (ending == GOES_ON && !cut->first_whole)
            cut->first_whole = at + 1;
        if (ending >= ENDS_BEFORE && (cut->first_whole || !names->pass->stack_end.spares_root)) {
            cut->end = at + 1;
            cut->kept = at + (ending == ENDS_AFTER);
        }
    }
    stack->depth = cut->end ? cut->kept : stack->depth;
    stack->shared = MIN(stack->shared, stack->depth);
}

static void create_quick_table(struct location_names *names) {
    const struct locations *locations = names->pass->locations;
    int32_t lowest = (int32_t)location_of_frame(raw_frames_count(&locations->frames) - 1);
    size_t size = locations->addresses.count + (size_t)-lowest;
    names->quick_table = xcalloc(size, sizeof *names->quick_table);
    names->quick = names->quick_table - lowest;
    pipeline_for(size, LOCATIONS_A_PIECE, fill_quick_table, names, names->pass->workers);
}

void location_names_init(struct location_names *names, const struct naming_pass *pass) {
    *names = (struct location_names){.pass = pass};
    frame_names_init(&names->frames, &pass->locations->frames, pass->is_used, pass->options,
                     pass->frames, pass->workers);
    if (pass->stack_end.test)
        find_endings(names);
    create_quick_table(names);
}

void location_names_deinit(struct location_names *names) {
    frame_names_deinit(&names->frames);
    free(names->quick_table);
    free(names->endings);
}
