#include "lib/base/index.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"

void index_deinit(struct index *index) {
    free(index->slots);
    *index = (struct index){0};
}

static void insert(struct index *index, struct index_slot slot) {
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
    index->slots = xreallocarray(NULL, index->size, sizeof *index->slots);
    /* A page from calloc would fault twice, as a slot is read before it is written. */
    memset(index->slots, 0, index->size * sizeof *index->slots);
    /* Free slots lie at random, so they are first squeezed out with no branch. */
    size_t used = 0;
    for (size_t i = 0; i < old.size; i++) {
        old.slots[used] = old.slots[i];
        used += old.slots[i].entry != 0;
    }
    for (size_t i = 0; i < used; i++)
        insert(index, old.slots[i]);
    free(old.slots);
}

void index_add(struct index *index, uint32_t hash, uint32_t id) {
    /* An id leaves two bits free: one to negate it, and one for stack_token. */
    if (id >= INT32_MAX / 2)
        out_of_memory();
    if (++index->count * 2 > index->size)
        index_reserve(index, index->count);
    insert(index, (struct index_slot){.hash = hash, .entry = id + 1});
}
