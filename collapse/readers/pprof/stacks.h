/* A profile's locations as frames, and a sample's list of them as a stack. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/readers/pprof/pruning.h"

/* What drop_frames does to a stack that reaches a location. */
enum ending { GOES_ON, ENDS_BEFORE, ENDS_AFTER };

struct pprof_location {
    struct id_range frames;
    enum ending ending;
};

/* Set the first three members and zero the rest. */
struct pprof_stacks {
    struct collector *collector;
    struct pprof_message *message;
    bool keep_inlined;

    struct pruning pruning;
    VECTOR(struct pprof_location) locations; /* In the message's order. */
    id_list frames;                          /* Of each location, root first. */
    VECTOR(struct span) lines;               /* Of the location being read. */
};

/* Marks the message as dangling if a location refers to what is not there. */
MUST_CHECK struct error *pprof_stacks_load(struct pprof_stacks *stacks, const struct input *input);
void pprof_stacks_deinit(struct pprof_stacks *stacks);

/* Replaces STACK with the frames of IDS, root first. Returns false for an id of no location. */
bool pprof_stacks_find(const struct pprof_stacks *stacks, const number_list *ids, id_list *stack);
