/* The sum of profiles that come one after the other, and of the latest of them. */
#pragma once

#include "lib/profile/profile.h"

/* Set the first two members and zero the rest. Times are in seconds. */
struct history {
    double recent; /* For how long a profile is one of the latest. */
    enum stack_order order;
    struct profile older;
    VECTOR(struct dated_profile) pieces;
};

void history_deinit(struct history *history);

/* Takes over the merged PIECE, and leaves it empty. */
MUST_CHECK struct error *history_add(struct history *history, struct profile *piece, double now);

/* How many profiles are among the latest. */
size_t history_count_recent(const struct history *history, double now);

/* Fills an empty profile with either sum, which has a column at least and is merged. */
MUST_CHECK struct error *history_sum(const struct history *history, bool only_recent, double now,
                                     struct profile *sum);
