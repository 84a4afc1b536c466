/* What kind of profile it is, as far as its measure and its frames tell. */
#pragma once

#include "lib/explain/roles.h"
#include "lib/profile/profile.h"

struct profile_traits {
    double samples; /* As traits_count_samples has it. */
    bool is_memory;
    bool is_all_waits;
    bool is_contention;    /* Every weight is of a lock that was taken already. */
    bool has_idle_threads; /* Waits count, and look like work. */
    bool is_from_perf;     /* So each stack starts with a command. */
};

struct profile_traits traits_find(const struct profile *profile, const struct roles *roles);

/* For text with no header: whether every stack, or the part below its waker, ends in `schedule`. */
bool traits_ends_in_scheduler(const struct profile *profile);

/*
 * The number of samples, or 0 if it is unknown. Without a header, a common divisor of the counts is
 * taken for the sampling period if it is as large as a timer's.
 */
double traits_count_samples(const struct profile *profile);
