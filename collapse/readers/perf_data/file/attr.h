/* One event of a recording, and the layout of its records. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/cursor.h"
#include "lib/formats/perf_abi.h"

struct attr {
    uint32_t type;
    uint64_t config;
    uint64_t period; /* For samples that carry none. */
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    uint64_t branch_sample_type;
    uint64_t user_registers;
    uint16_t most_frames; /* The limit on its call chains, or 0 for that of the kernel. */
    int32_t clock;        /* The clock of its times, if it has the flag ATTR_USE_CLOCK. */

    const char *name; /* NULL until the recording gives one. Fixed from the first sample on. */
    struct tep_event *format; /* Of a tracepoint, from its first sample on. */
    bool is_packed_off_cpu;   /* Likewise: it is `perf record --off-cpu`, with its fields in RAW. */
    bool sampled;
    uint32_t event; /* The collector's id for it, or NO_ID. */
};

/* Takes an attr of the size that it claims, which differs from one perf to the next. */
bool attr_parse(struct attr *attr, struct cursor *cursor);

static inline bool attr_flag(const struct attr *attr, int position) {
    return attr->flags >> position & 1;
}

/* Appends the name that perf would give an event that the recording does not name. */
void attr_derive_name(const struct attr *attr, struct buffer *out);
