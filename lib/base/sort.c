#include "lib/base/sort.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"

/* In bits. Wide digits take fewer passes, which pays for their larger table in a long list. */
enum { NARROW_DIGIT = 8, WIDE_DIGIT = 11, LONG_LIST = 4096 };

/* Up to this many items are sorted by insertion. */
enum { SHORT_LIST = 24 };

enum { ITEMS_AHEAD = 16 };

/* An item of this size is sorted as it is. A larger one moves once, to where its entry went. */
struct __attribute__((may_alias)) entry {
    uint64_t key;
    uint64_t position;
};

static void insert_each(struct entry *entries, size_t count) {
    for (size_t i = 1, at; i < count; i++) {
        struct entry entry = entries[i];
        for (at = i; at && entries[at - 1].key > entry.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static void distribute(const struct entry *from, struct entry *to, size_t count, int shift,
                       int bits) {
    size_t starts[1 << WIDE_DIGIT], mask = ((size_t)1 << bits) - 1;
    memset(starts, 0, (mask + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[from[i].key >> shift & mask]++;
    for (size_t digit = 0, sum = 0; digit <= mask; digit++) {
        size_t own = starts[digit];
        starts[digit] = sum;
        sum += own;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & mask]++] = from[i];
}

/* SPARE has room for as many entries. */
static void sort_entries(struct entry *entries, struct entry *spare, size_t count) {
    if (count <= SHORT_LIST) {
        insert_each(entries, count);
        return;
    }
    struct entry *from = entries, *to = spare;
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= entries[i].key ^ entries[0].key;
    int bits = count < LONG_LIST ? NARROW_DIGIT : WIDE_DIGIT;
    for (int shift = 0; shift < 64 && varying >> shift; shift += bits) {
        shift += __builtin_ctzll(varying >> shift);
        distribute(from, to, count, shift, bits);
        struct entry *filled = to;
        to = from;
        from = filled;
    }
    if (from != entries)
        memcpy(entries, from, count * sizeof *entries);
}

static void permute(char *items, char *spare, const struct entry *order, size_t count,
                    size_t item_size) {
    const char *old = memcpy(spare, items, count * item_size);
    for (size_t i = 0; i < count; i++) {
        prefetch(old + order[MIN(i + ITEMS_AHEAD, count - 1)].position * item_size);
        memcpy(items + i * item_size, old + order[i].position * item_size, item_size);
    }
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
    void *spare = xreallocarray(NULL, count, MAX(item_size, sizeof(struct entry)));
    if (item_size == sizeof(struct entry)) {
        sort_entries(items, spare, count);
    } else {
        struct entry *order = xreallocarray(NULL, count, sizeof *order);
        for (size_t i = 0; i < count; i++)
            order[i] = (struct entry){.key = key_at(items, i, item_size), .position = i};
        sort_entries(order, spare, count);
        permute(items, spare, order, count, item_size);
        free(order);
    }
    free(spare);
}
