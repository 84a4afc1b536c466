/* A Profile message, split into its parts. They come in any order, so nothing is resolved here. */
#pragma once

#include "lib/base/id_map.h"
#include "lib/formats/pprof_schema.h"
#include "lib/io/input.h"

struct part_list {
    VECTOR(struct span) parts;
    struct id_map ids; /* Of mappings, locations and functions. */
};

/* All zeros is an empty one. */
struct pprof_message {
    struct buffer bytes;
    struct part_list lists[PROFILE_STRING + 1]; /* By field. */
    uint64_t default_type;
    bool is_own;
    bool dangling; /* Something referred to a part that is not there. */
};

void pprof_message_deinit(struct pprof_message *message);
bool pprof_message_recognise(struct span start);
MUST_CHECK struct error *pprof_message_read(struct pprof_message *message, struct input *input);

/* These give an empty result, and mark the message as dangling, for what is not there. */
struct span pprof_string(struct pprof_message *message, uint64_t index);
struct span pprof_part(struct pprof_message *message, int field, uint64_t id);
