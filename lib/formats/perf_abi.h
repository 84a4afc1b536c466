/* The numbers of perf's format that the kernel's header lacks, or has only in newer versions. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "lib/base/span.h"

enum { PERF_MAGIC_SIZE = 8 };

static inline bool perf_has_magic(struct span start) {
    return span_starts(start, SPAN("PERFILE2")) || span_starts(start, SPAN("2ELIFREP"));
}

/* The magic is followed by the header's size, in either byte order. A stored file's is larger. */
static inline bool perf_is_pipe_format(struct span start) {
    struct span size = span_skip(start, PERF_MAGIC_SIZE);
    return perf_has_magic(start) && (span_starts(size, SPAN("\x10\0\0\0\0\0\0\0")) ||
                                     span_starts(size, SPAN("\0\0\0\0\0\0\0\x10")));
}

enum {
    RECORD_CALLCHAIN_DEFERRED = 22,
    RECORD_FIRST_OF_TOOL = 64,
    RECORD_ATTR = 64,
    RECORD_EVENT_TYPE = 65,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_TIME_CONV = 79,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
    RECORD_LARGEST_PLAUSIBLE = 1023,
    RECORD_HEADER_SIZE = 8,
};

enum {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OSRELEASE = 4,
    FEATURE_ARCH = 6,
    FEATURE_CMDLINE = 11,
    FEATURE_EVENT_DESC = 12,
    FEATURE_CLOCKID = 23,
    FEATURE_DIR_FORMAT = 24,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_BITS = 256,
};

/* Positions among the bit fields of an attr. */
enum {
    ATTR_INHERIT = 1,
    ATTR_EXCLUDE_USER = 4,
    ATTR_EXCLUDE_KERNEL = 5,
    ATTR_EXCLUDE_HV = 6,
    ATTR_FREQ = 10,
    ATTR_PRECISE_IP = 15,
    ATTR_SAMPLE_ID_ALL = 18,
    ATTR_USE_CLOCK = 25,
    ATTR_CONTEXT_SWITCH = 26,
};

enum {
    MISC_MMAP_BUILD_ID = 1 << 14,
    MISC_BUILD_ID_SIZE = 1 << 15,
    MISC_LOST_BY_FILTER = 1 << 15,
    READ_FORMAT_LOST = 1 << 4,
    BRANCH_HW_INDEX = 1 << 17,
    BRANCH_COUNTERS = 1 << 19,
    EVENT_UPDATE_NAME = 2,
};

#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
