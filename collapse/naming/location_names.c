#include "collapse/naming/location_names.h"

#include <stdlib.h>

#include "lib/base/pipeline.h"

enum { LOCATIONS_A_PIECE = 8192 };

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
    frame_names_init(&names->frames, &pass->locations->frames, pass->options, pass->frames,
                     pass->workers);
    create_quick_table(names);
    if (!pass->ends_stack)
        return;
    names->ends_stack = xcalloc(frame_count(pass->frames), sizeof *names->ends_stack);
    for (uint32_t id = 0; id < frame_count(pass->frames); id++)
        names->ends_stack[id] = pass->ends_stack(frame_at(pass->frames, id)->function);
}

void location_names_deinit(struct location_names *names) {
    frame_names_deinit(&names->frames);
    free(names->quick_table);
    free(names->ends_stack);
}
