#include "collapse/locations/one_of.h"

#include <stdlib.h>

/* The frame of a location that has DEPTH others outside it, or NO_ID. */
static uint32_t frame_from_root(const struct locations *locations, uint32_t location,
                                uint32_t depth) {
    struct id_range range = locations->frames_of_address.items[location];
    return depth < range.count ? locations->resolved.items[range.first + range.count - 1 - depth]
                               : NO_ID;
}

/* The frame that all calls have at DEPTH, with no line if theirs differ, or NO_ID. */
static uint32_t common_frame(struct locations *locations, const struct one_of *one_of,
                             uint32_t depth) {
    const uint32_t *calls = locations->calls.items + one_of->calls.first;
    uint32_t first = frame_from_root(locations, calls[0], depth);
    if (first == NO_ID)
        return NO_ID;
    struct raw_frame frame = raw_frames_get(&locations->frames, first);
    /* A call may be in a part of the function that has its own symbol, such as `f.cold`. */
    uint32_t function = depth ? NO_ID : frame_from_root(locations, one_of->location, 0);
    if (!depth &&
        !span_equal(raw_frames_get(&locations->frames, function).function, frame.function))
        return function;
    bool differs = false;
    for (uint32_t i = 1; i < one_of->calls.count; i++) {
        uint32_t other = frame_from_root(locations, calls[i], depth);
        if (other == first)
            continue;
        if (!depth)
            return function;
        if (other == NO_ID ||
            !span_equal(raw_frames_get(&locations->frames, other).function, frame.function))
            return NO_ID;
        differs = true;
    }
    frame.file = SPAN("");
    frame.line = 0;
    frame.has_line = false;
    frame.place = (struct code_place){0};
    return differs ? raw_frames_intern(&locations->frames, &frame) : first;
}

void one_of_resolve(struct locations *locations, uint32_t first) {
    id_list common = {0};
    for (size_t i = 0; i < locations->one_ofs.count; i++) {
        const struct one_of *one_of = &locations->one_ofs.items[i];
        if (one_of->location < first)
            continue;
        for (uint32_t frame;
             (frame = common_frame(locations, one_of, (uint32_t)common.count)) != NO_ID;)
            *VECTOR_PUSH(common) = frame;
        locations->frames_of_address.items[one_of->location] =
            (struct id_range){(uint32_t)locations->resolved.count, (uint32_t)common.count};
        while (common.count)
            *VECTOR_PUSH(locations->resolved) = common.items[--common.count];
    }
    free(common.items);
}
