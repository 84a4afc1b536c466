/* Which names are missing or in doubt, and how much of the profile that touches. */
#pragma once

#include "collapse/locations/locations.h"

/* A doubt is a module that gave no names, or, after the last module, reused JIT addresses. */
struct doubts {
    const struct modules *modules;
    uint32_t *by_location; /* NO_ID for a location that is in none. */
    uint32_t sole;         /* The doubt of all that are in one, or NO_ID if there are several. */
    weight_t *weights;     /* For the caller to add to. */
};

/* After locations_name. */
void doubts_init(struct doubts *doubts, const struct locations *locations);
void doubts_deinit(struct doubts *doubts);

/* Appends each doubt once, of a stack of locations that has some. Any thread may call it. */
void doubts_find(const struct doubts *doubts, const struct stack *stack, id_list *found);

void doubts_note(const struct doubts *doubts, weight_t total, struct messages *messages,
                 const char *input_name);
