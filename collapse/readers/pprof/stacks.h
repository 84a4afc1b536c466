/* A profile's locations as frames, and a sample's list of them as a stack. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/readers/pprof/message.h"

/* Set the first three members and zero the rest. */
struct pprof_stacks {
    struct collector *collector;
    struct pprof_message *message;
    bool keep_inlined;

    id_list locations; /* In the message's order. */
    id_list frames;    /* Of the location being read, leaf first. */
};

/* Marks the message as dangling if a location refers to what is not there. */
void pprof_stacks_load(struct pprof_stacks *stacks);
void pprof_stacks_deinit(struct pprof_stacks *stacks);

/* Replaces STACK with the locations of IDS, root first. Returns false for an id of no location. */
bool pprof_stacks_find(const struct pprof_stacks *stacks, const number_list *ids, id_list *stack);
