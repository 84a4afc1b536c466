#include "collapse/readers/perf_script/known_callers.h"

#include <stdlib.h>

/* A store that is full starts again. */
enum { STORE_SIZE = 2 << 20 };

/* Where perf prints the address of a frame, after a tab and seven columns that rarely differ. */
enum { KEY_START = 9, KEY_END = KEY_START + sizeof(uint64_t) };

static const size_t SETS_SIZE = sizeof(struct callers_slot[1 << CALLERS_SET_BITS][CALLERS_WAYS]);

static void forget_all(struct known_callers *known) {
    memset(known->sets, 0, SETS_SIZE);
    known->stored = SETS_SIZE;
}

void known_callers_init(struct known_callers *known) {
    *known = (struct known_callers){.store = xmalloc(STORE_SIZE)};
    known->sets = (void *)known->store;
    forget_all(known);
}

void known_callers_deinit(struct known_callers *known) {
    free(known->store);
}

/* The first address and the size of all lines tell most callers apart. */
static struct callers_slot *set_of(const struct known_callers *known, struct span lines,
                                   uint32_t *tag) {
    uint64_t address = 0;
    if (lines.size >= KEY_END)
        memcpy(&address, lines.data + KEY_START, sizeof address);
    uint64_t hash = address * HASH_MULTIPLIER;
    hash = ((hash ^ hash >> 32) + lines.size + 1) * HASH_MULTIPLIER;
    *tag = (uint32_t)(hash >> 16);
    return known->sets[hash >> (64 - CALLERS_SET_BITS)];
}

const struct callers *known_callers_find(const struct known_callers *known, struct span lines) {
    uint32_t tag;
    const struct callers_slot *set = set_of(known, lines, &tag);
    for (int way = 0; way < CALLERS_WAYS; way++) {
        const struct callers *callers = (const void *)(known->store + set[way].offset);
        if (set[way].tag == tag && set[way].offset && callers->size == lines.size &&
            memcmp(callers->frames + callers->count, lines.data, lines.size) == 0)
            return callers;
    }
    return NULL;
}

static uint32_t store(struct known_callers *known, struct span lines, const uint32_t *frames,
                      size_t count) {
    size_t room = sizeof(struct callers) + count * sizeof *frames + lines.size;
    if (known->stored + room > STORE_SIZE)
        forget_all(known);
    size_t offset = known->stored;
    struct callers *callers = (void *)(known->store + offset);
    *callers = (struct callers){
        .id = ++known->last_id, .size = (uint32_t)lines.size, .count = (uint32_t)count};
    memcpy(callers->frames, frames, count * sizeof *frames);
    memcpy(callers->frames + count, lines.data, lines.size);
    known->stored += (room + _Alignof(struct callers) - 1) & -_Alignof(struct callers);
    return (uint32_t)offset;
}

void known_callers_see(struct known_callers *known, struct span lines, const uint32_t *frames,
                       size_t count) {
    if (lines.size > LONGEST_CALLERS)
        return;
    struct callers_slot slot = {0}, *set = set_of(known, lines, &slot.tag);
    for (int way = 0; way < CALLERS_WAYS; way++) {
        if (set[way].tag != slot.tag || set[way].offset)
            continue;
        slot.offset = store(known, lines, frames, count);
        set[way] = slot;
        return;
    }
    memmove(set + 1, set, (CALLERS_WAYS - 1) * sizeof *set);
    set[0] = slot;
}
