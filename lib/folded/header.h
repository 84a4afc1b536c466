/* The optional first line of folded text: `# flamekit event=E unit=U samples=N total=W`. */
#pragma once

#include "lib/folded/origin.h"

/* All zeros is no header. Each member may be missing on its own. */
struct header {
    char *event; /* Several are joined by `+`. */
    char *unit;
    weight_t samples;
    weight_t total; /* The weight that those samples had when the header was written. */
    struct origin origin;
    /* Signs that the text was cut off, which its reader sets. They are not written in the line. */
    weight_t shortfall; /* How far its counts are below TOTAL. */
    bool may_end_early; /* It has no last newline, and TOTAL does not show that it is whole. */
    /* These describe timed text, in nanoseconds. */
    uint64_t start; /* The first sample's own timestamp. */
    bool has_start;
    bool has_other_start; /* Texts with different starts were joined, so there is none. */
    uint64_t slice;       /* The step that its times were rounded down to, or 0. */
};

void header_deinit(struct header *header);

bool header_is_line(struct span line);

/* These add to what the header holds. They fail on a second unit or a sum past the limit. */
MUST_CHECK struct error *header_add_line(struct header *header, struct span line);
MUST_CHECK struct error *header_add(struct header *header, const struct header *other);
MUST_CHECK struct error *header_add_unit(struct header *header, struct span unit);
void header_add_event(struct header *header, struct span event);

void header_add_start(struct header *header, uint64_t start);

/* The last frame of a wait in a profile of the event `wall`. */
#define OFF_CPU_FRAME SPAN("[off-cpu]")

/* Whether every weight is a wait in microseconds, and whether those with an OFF_CPU_FRAME are. */
bool header_is_off_cpu(const struct header *header);
bool header_is_wall(const struct header *header);

/* Appends the line, with its newline. */
void header_format(const struct header *header, struct buffer *out);

/* Whether the unit is known to be samples. */
bool header_counts_samples(const struct header *header);

/* The number of samples behind a profile of weight TOTAL, or 0 if it is not known. */
double header_samples(const struct header *header, weight_t total);

/* Appends a weight for people, as in `231.5 ms (926 samples)` or `926 (unit unknown)`. */
void header_format_amount(const struct header *header, weight_t weight, struct buffer *out);

/*
 * Whether header_samples is an estimate, because the counts no longer add up to the header's total.
 */
static inline bool header_is_estimate(const struct header *header, weight_t total) {
    return header->total && header->total != total;
}
