#include "lib/source/code_listing.h"

#include <stdlib.h>

/* In instructions. A longer one could not be taken in at a glance, and this bounds the search. */
enum { LONGEST_LOOP = 1024 };

void code_listing_deinit(struct code_listing *listing) {
    free(listing->instructions.items);
    free(listing->frames.items);
    arena_deinit(&listing->text);
}

uint32_t code_listing_find(const struct code_listing *listing, uint64_t address) {
    size_t low = 0, high = listing->instructions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (listing->instructions.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < listing->end ? (uint32_t)low - 1 : NO_ID;
}

/* A jump back makes no loop if it only rejoins the main path from a block that was put last. */
static bool leads_to(const struct listed_instruction *list, uint32_t first, uint32_t last) {
    bool is_reached[LONGEST_LOOP] = {true};
    for (uint32_t at = first; at < last; at++) {
        if (!is_reached[at - first])
            continue;
        if (list[at].jumps_by_register)
            return true;
        is_reached[at + 1 - first] |= list[at].falls_through;
        if (list[at].target > at && list[at].target <= last)
            is_reached[list[at].target - first] = true;
    }
    return is_reached[last - first];
}

void code_listing_find_loops(struct code_listing *listing) {
    struct listed_instruction *list = listing->instructions.items;
    /* Of several jumps to one start, the last ends the loop. */
    for (uint32_t last = (uint32_t)listing->instructions.count; last--;) {
        uint32_t first = list[last].target;
        if (first > last || last - first >= LONGEST_LOOP || list[first].starts_loop ||
            !leads_to(list, first, last))
            continue;
        list[first].starts_loop = list[last].ends_loop = true;
        for (uint32_t at = first; at <= last; at++)
            list[at].loops++;
    }
}
