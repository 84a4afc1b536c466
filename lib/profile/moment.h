/* Which moment of a heap's life a column of memory shows. */
#pragma once

#include "lib/base/buffer.h"

enum moment_kind {
    MOMENT_NONE, /* The column is not of a heap over time. */
    MOMENT_PEAK,
    MOMENT_END,
    MOMENT_GIVEN,
    MOMENT_EVERY, /* The runs are signed changes, in their order, and the values their sums. */
    MOMENT_MIXED, /* Inputs of different moments were added. */
};

/* What a heap's times count. The nanoseconds of a run's time stand for a billionth of each. */
enum heap_clock {
    HEAP_SECONDS,
    HEAP_MILLION_INSTRUCTIONS,
    HEAP_MILLION_BYTES, /* Allocated and freed. */
    HEAP_DUMPS,
};

/* All zeros says nothing. */
struct moment {
    enum moment_kind kind;
    enum heap_clock clock;
    uint64_t time; /* From the start. Of snapshots, it is that of the one that was taken. */
    bool has_time;
    bool has_snapshots; /* The heap is known only at the times at which it changes. */
    bool has_number;
    uint64_t number; /* Of that snapshot, as its producer counts. */
};

/* Takes `peak`, `end` or `+SECONDS`. */
bool moment_parse(struct span text, struct moment *moment);

void moment_add(struct moment *sum, const struct moment *other);

/* Takes one `key=value` of a header line. Returns false for a key that is not its own. */
bool moment_add_word(struct moment *moment, struct span word);

/* Appends ` key=value` for each member that is known. */
void moment_format(const struct moment *moment, struct buffer *out);

/* Appends a time for people, as `0.4 s` or `1,200 instructions`. */
void moment_add_time(struct buffer *out, enum heap_clock clock, uint64_t time);

/* Appends ` at the peak (0.4 s)` or the like, or nothing if it is no single moment. */
void moment_describe(const struct moment *moment, struct buffer *out);
