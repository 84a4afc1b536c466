/*
 * How many bytes each site holds, now and at one marked moment. Marking takes the same time however
 * many sites there are, so a log can mark every new peak as it goes by.
 */
#pragma once

#include <stdint.h>

#include "lib/base/alloc.h"

struct balance {
    int64_t held;
    int64_t marked; /* It is right only if the balance has changed since the last mark. */
    uint64_t mark;  /* The count of marks at its last change. */
};

/* All zeros is empty, with a mark at its start. */
struct balances {
    VECTOR(struct balance) list; /* By site. */
    int64_t total;
    int64_t marked_total;
    uint64_t marks;
};

static inline void balances_change(struct balances *balances, uint32_t site, int64_t bytes) {
    struct balance *balance = &balances->list.items[site];
    if (balance->mark != balances->marks) {
        balance->mark = balances->marks;
        balance->marked = balance->held;
    }
    balance->held += bytes;
    balances->total += bytes;
}

static inline void balances_mark(struct balances *balances) {
    balances->marks++;
    balances->marked_total = balances->total;
}

static inline int64_t balances_marked(const struct balances *balances, uint32_t site) {
    const struct balance *balance = &balances->list.items[site];
    return balance->mark == balances->marks ? balance->marked : balance->held;
}
