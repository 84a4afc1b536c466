/* Where a profile came from: the header's optional keys `command=`, `date=` and `duration=`. */
#pragma once

#include "lib/profile/weight.h"

/* How difffold joined two sides: the keys `scale=`, `runs=`, `noise=` and `drift=`. 0 is unknown.
 */
struct pairing {
    double scale;   /* What -n multiplied the first counts by. */
    double runs[2]; /* How many the first and the second counts are the mean of. */
    double noise;   /* The variance that chance gives a frame's change, divided by its weight. */
    double drift;   /* The factor between the sides that the machine's speed may explain. */
};

/* All zeros says nothing. Each member may be missing on its own. */
struct origin {
    char *command;     /* The recorder's command line. */
    char *date;        /* When the recording started, as 2024-01-31T23:59:59Z. */
    weight_t duration; /* Seconds from the first sample to the last. */
    struct pairing pairing;
    uint64_t inputs; /* How many inputs were added up. A sum of several has no one origin. */
};

void origin_deinit(struct origin *origin);

/* Takes one `key=value` of a header line, and ignores a key that is not its own. */
void origin_add_word(struct origin *origin, struct span word);

void origin_add(struct origin *origin, const struct origin *other);

/* Sets the date from nanoseconds since 1970. */
void origin_set_date(struct origin *origin, uint64_t time);

/* Appends ` key=value` for each member that is known, with the values percent-encoded. */
void origin_format(const struct origin *origin, struct buffer *out);

/* The pairing, of which a sum of several inputs has none. */
struct pairing origin_pairing(const struct origin *origin);

/* Appends what is known for people, as in `perf record ./app, 2024-01-31 23:59:59 UTC, 2.5 s`. */
void origin_describe(const struct origin *origin, struct buffer *out);
