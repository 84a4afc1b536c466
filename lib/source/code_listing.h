/* The instructions of one function, as any view shows them. The loader fills it in. */
#pragma once

#include "lib/base/names.h"
#include "lib/profile/weight.h"

struct listed_instruction {
    weight_t self;
    weight_t total; /* With what it calls. */
    uint64_t address;
    struct span text; /* With the name of its target. Bytes that were not decoded are numbers. */
    uint32_t
        first_frame; /* In the listing's: the innermost inlined call first, the function last. */
    uint32_t frame_count;
    uint32_t target; /* The instruction that it jumps to within the function, or NO_ID. */
    uint32_t loops;  /* How many it is in. */
    bool is_decoded;
    bool is_target;
    bool falls_through;
    bool jumps_by_register;
    bool starts_loop;
    bool ends_loop;
};

/* All zeros is empty. */
struct code_listing {
    VECTOR(struct listed_instruction) instructions; /* In order, and with no gaps. */
    uint64_t end;
    id_list frames; /* Of the profile's table. They have the files and lines. */
    struct arena text;
};

void code_listing_deinit(struct code_listing *listing);

/* The position of the instruction that holds ADDRESS, or NO_ID. */
uint32_t code_listing_find(const struct code_listing *listing, uint64_t address);

/* Marks the loops, once the targets are set. */
void code_listing_find_loops(struct code_listing *listing);
