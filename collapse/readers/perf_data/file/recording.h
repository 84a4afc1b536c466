/* What a recording says about itself: its events, its machine, and the files that ran. */
#pragma once

#include <pthread.h>

#include "collapse/readers/perf_data/file/attr.h"
#include "collapse/readers/perf_data/file/tracing.h"
#include "collapse/symbols/module.h"
#include "lib/base/id_map.h"
#include "lib/profile/origin.h"
#include "lib/profile/timestamp.h"

/* A record's header, and what follows it. */
struct record {
    uint32_t type;
    uint16_t misc;
    struct cursor body;
};

/* Turns the CPU's counter into perf's own time: zero + (ticks * multiplier >> shift). */
struct tick_scale {
    uint64_t shift;
    uint64_t multiplier; /* 0 if the recording does not tell. */
    uint64_t zero;
};

/* Set the first two members and zero the rest. Only the thread that reads records may use it. */
struct recording {
    struct modules *modules;       /* Gets the build ids and what is known of the kernel. */
    pthread_mutex_t *modules_lock; /* Other threads may be reading the modules. */
    bool swap;
    struct tick_scale ticks;
    const char *arch;
    struct origin origin; /* Its command and date. */
    struct clock_reading start;
    bool is_directory;
    struct tep_handle *tracing;

    VECTOR(struct attr *) attrs;
    struct id_map ids;
    VECTOR(struct attr *) attrs_by_id;
    struct arena memory;
};

void recording_deinit(struct recording *recording);

/* Takes an attr from the cursor. Returns NULL if it is damaged. */
struct attr *recording_add_attr(struct recording *recording, struct cursor *cursor);

/* Takes the ids by which records refer to the attr. */
void recording_add_ids(struct recording *recording, struct attr *attr, struct cursor ids);

/* NULL for an id that no attr has. */
struct attr *recording_find_attr(const struct recording *recording, uint64_t id);

void recording_add_feature(struct recording *recording, uint64_t feature, struct cursor data);

/* Takes one of the records in which a pipe carries all that. Ignores any other. */
void recording_add_record(struct recording *recording, struct record record);

/* Settles the attr's name, at its first sample. Other threads may then read the attr. */
void recording_fix_name(struct recording *recording, struct attr *attr);

/* Splits bytes that hold at least a record's header. */
static inline struct record record_at(struct span bytes, bool swap) {
    struct record record = {.body = {.rest = bytes, .swap = swap}};
    record.type = cursor_u32(&record.body);
    record.misc = cursor_u16(&record.body);
    uint16_t size = cursor_u16(&record.body);
    record.body = cursor_part(
        &record.body, size < RECORD_HEADER_SIZE ? UINT64_MAX : (uint64_t)size - RECORD_HEADER_SIZE);
    return record;
}
