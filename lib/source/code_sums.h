/* The functions whose instructions are to be listed, and the weight at each of their addresses. */
#pragma once

#include "lib/base/string_list.h"
#include "lib/io/messages.h"
#include "lib/profile/profile.h"
#include "lib/source/code_listing.h"

/* A function, or what one function has inlined of another. */
struct code_part {
    struct frame frame; /* One of its frames. That has no place if its code is not at hand. */
    weight_t self;
    weight_t total;
    size_t last_stack;
    size_t last_self_stack;
};

/* Those with the most weight of their own are first. */
typedef VECTOR(struct code_part) code_parts;

/* Finds the functions that match, or else the inlined calls that do. Free PARTS even on failure. */
MUST_CHECK struct error *code_parts_find(code_parts *parts, const struct profile *profile,
                                         const string_list *patterns, struct messages *messages);

/* Gives each instruction its weights. There is a listing for each part, which may be empty. */
void code_sums_weigh(const struct code_part *parts, struct code_listing *listings, size_t count,
                     const struct profile *profile);

/* Whether an instruction of the part's listing belongs to the part. */
bool code_part_has(const struct code_part *part, const struct code_listing *listing,
                   const struct listed_instruction *instruction, const struct frame_table *frames);
