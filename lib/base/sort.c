#include "lib/base/sort.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"

/* In bits. Wide digits take fewer passes, which pays for their larger table in a long list. */
enum { NARROW_DIGIT = 8, WIDE_DIGIT = 11, LONG_LIST = 4096 };

struct entry {
    uint64_t key;
    size_t position;
};

static void distribute(const struct entry *from, struct entry *to, size_t count, int shift,
                       int bits) {
    size_t starts[(1 << WIDE_DIGIT) + 1], mask = ((size_t)1 << bits) - 1;
    memset(starts, 0, (mask + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift & mask) + 1]++;
    for (size_t digit = 1; digit <= mask; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & mask]++] = from[i];
}

static void permute(char *items, const struct entry *order, size_t count, size_t item_size) {
    char *old = memcpy(xreallocarray(NULL, count, item_size), items, count * item_size);
    for (size_t i = 0; i < count; i++)
        memcpy(items + i * item_size, old + order[i].position * item_size, item_size);
    free(old);
}

static uint64_t key_at(const char *items, size_t position, size_t item_size) {
    uint64_t key;
    memcpy(&key, items + position * item_size, sizeof key);
    return key;
}

static bool is_sorted(const char *items, size_t count, size_t item_size) {
    for (size_t i = 1; i < count; i++)
        if (key_at(items, i - 1, item_size) > key_at(items, i, item_size))
            return false;
    return true;
}

void sort_by_key(void *items, size_t count, size_t item_size) {
    if (is_sorted(items, count, item_size))
        return;
    struct entry *both = xreallocarray(NULL, count, 2 * sizeof *both), *from = both,
                 *to = both + count;
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++) {
        from[i] = (struct entry){.key = key_at(items, i, item_size), .position = i};
        varying |= from[i].key ^ from[0].key;
    }
    int bits = count < LONG_LIST ? NARROW_DIGIT : WIDE_DIGIT;
    for (int shift = 0; shift < 64 && varying >> shift; shift += bits) {
        shift += __builtin_ctzll(varying >> shift);
        distribute(from, to, count, shift, bits);
        struct entry *filled = to;
        to = from;
        from = filled;
    }
    permute(items, from, count, item_size);
    free(both);
}
