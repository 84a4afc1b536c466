#include "lib/sort.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

struct entry {
    uint64_t key;
    size_t position;
};

static void distribute(const struct entry *from, struct entry *to, size_t count, int shift) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
}

static void permute(char *items, const struct entry *order, size_t count, size_t item_size) {
    char *old = memcpy(xreallocarray(NULL, count, item_size), items, count * item_size);
    for (size_t i = 0; i < count; i++)
        memcpy(items + i * item_size, old + order[i].position * item_size, item_size);
    free(old);
}

void sort_by_key(void *items, size_t count, size_t item_size) {
    struct entry *both = xreallocarray(NULL, count, 2 * sizeof *both), *from = both,
                 *to = both + count;
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        memcpy(&from[i].key, (char *)items + i * item_size, sizeof from[i].key);
        from[i].position = i;
        varying |= from[i].key ^ from[0].key;
        sorted &= !i || from[i - 1].key <= from[i].key;
    }
    for (int shift = 0; !sorted && shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS == 0)
            continue;
        distribute(from, to, count, shift);
        struct entry *filled = to;
        to = from;
        from = filled;
    }
    if (!sorted)
        permute(items, from, count, item_size);
    free(both);
}
