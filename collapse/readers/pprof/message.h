/* A Profile message, split into its parts. They come in any order, so nothing is resolved here. */
#pragma once

#include "lib/base/id_map.h"
#include "lib/formats/pprof_schema.h"
#include "lib/io/input.h"

struct part_list {
    VECTOR(struct span) parts;
    struct id_map ids; /* Of mappings, locations and functions. */
};

/* The position of the part with that id, or NO_ID. Most producers count ids from 1. */
static inline uint32_t part_list_find(const struct part_list *list, uint64_t id) {
    if (id - 1 < list->ids.keys.count && list->ids.keys.items[id - 1] == id)
        return (uint32_t)(id - 1);
    return id_map_find(&list->ids, id);
}

/* All zeros is an empty one. */
struct pprof_message {
    struct buffer bytes;
    struct part_list lists[PROFILE_STRING + 1]; /* By field. */
    uint64_t default_type; /* This and the next two are positions in the table of strings. */
    uint64_t drop_frames;
    uint64_t keep_frames;
    uint64_t time; /* In nanoseconds since 1970, or 0. */
    uint64_t duration;
    number_list comments;
    bool is_own;
    bool dangling; /* Something referred to a part that is not there. */
};

void pprof_message_deinit(struct pprof_message *message);
bool pprof_message_recognise(struct span start);
MUST_CHECK struct error *pprof_message_read(struct pprof_message *message, struct input *input);

/* These give an empty result, and mark the message as dangling, for what is not there. */
struct span pprof_string(struct pprof_message *message, uint64_t index);
struct span pprof_part(struct pprof_message *message, int field, uint64_t id);
