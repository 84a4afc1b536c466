/* Counts the bad lines or records of an input, so that one warning can report them all. */
#pragma once

#include "lib/io/messages.h"

/* All zeros means no damage. Only the position and the cause of the first bad part are kept. */
struct damage {
    uint64_t count;
    uint64_t first; /* A line number or an offset. */
    const char *cause;
};

/* CAUSE is a string literal. */
void damage_add(struct damage *damage, uint64_t position, const char *cause);

/* Adds PART, whose positions count from BASE. */
void damage_merge(struct damage *damage, const struct damage *part, uint64_t base);

void damage_report_lines(const struct damage *damage, struct messages *messages, const char *name);

void damage_report_records(const struct damage *damage, struct messages *messages,
                           const char *name);
