#include "lib/base/index.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"

void index_deinit(struct index *index) {
    free(index->slots);
    *index = (struct index){0};
}

static void place(struct index *index, struct index_slot slot) {
    size_t at = slot.hash & (index->size - 1);
    while (index->slots[at].entry)
        at = (at + 1) & (index->size - 1);
    index->slots[at] = slot;
}

void index_reserve(struct index *index, size_t count) {
    struct index old = *index;
    while (index->size < count * 2)
        index->size = MAX(index->size * 2, 16);
    if (index->size == old.size)
        return;
    size_t bytes = index->size * sizeof *index->slots;
    index->slots = bytes < HUGE_PAGE ? xcalloc(1, bytes) : memset(xmalloc_huge(bytes), 0, bytes);
    for (size_t i = 0; i < old.size; i++)
        if (old.slots[i].entry)
            place(index, old.slots[i]);
    free(old.slots);
}

void index_add(struct index *index, uint32_t hash, uint32_t id) {
    if (id >= INT32_MAX)
        out_of_memory();
    if (++index->count * 2 > index->size)
        index_reserve(index, index->count);
    place(index, (struct index_slot){.hash = hash, .entry = id + 1});
}
