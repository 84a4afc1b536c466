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
    int bits = count < LONG_LIST ? NARROW_DIGIT : WIDE_DIGIT;
    for (int shift = 0; !sorted && shift < 64 && varying >> shift; shift += bits) {
        shift += __builtin_ctzll(varying >> shift);
        distribute(from, to, count, shift, bits);
        struct entry *filled = to;
        to = from;
        from = filled;
    }
    if (!sorted)
        permute(items, from, count, item_size);
    free(both);
}
