/*
 * The first pass over a recording. The default event and the earliest time must be known before
 * any sample is added, and either may be in the last chunk.
 */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/readers/jfr/first_allocations.h"

/* A chunk that has samples. */
struct jfr_part {
    struct jfr_header header;
    int32_t pid;         /* 0 if it is not known. */
    uint32_t cpu_name;   /* What its KIND_CPU samples are of, among the survey's names. */
    uint32_t kinds;      /* A bit for each that it has, and for KIND_FREE. */
    uint32_t kept_kinds; /* The same for those whose stacks are needed. */
    /* The bytes between async-profiler's samples of objects, and of native memory, or 0. */
    uint64_t alloc_interval;
    uint64_t malloc_interval;
    uint64_t earliest[KIND_COUNT];
    weight_t weights[KIND_COUNT];
    uint64_t counts[KIND_COUNT];
    uint32_t events[KIND_COUNT]; /* The collector's ids. */
};

enum { JFR_LIMIT_SIZE = 24 };

/* The settings by which the JDK left events out, such as `20 ms` and `100/s`. Each may be empty. */
struct jfr_limits {
    char threshold[JFR_LIMIT_SIZE];
    char throttle[JFR_LIMIT_SIZE];
};

/* All zeros is ready for jfr_survey_file. */
struct jfr_survey {
    VECTOR(struct jfr_part) parts;
    struct names names;
    struct jfr_first_allocations first_allocations;
    struct jfr_limits limits[KIND_COUNT]; /* Only of the LIBRARY_KINDS. */
    struct damage damage;
    uint64_t usable_chunks;
    uint64_t unfinished_chunks;
    uint64_t unfinished_bytes; /* What could not be used of those. */
    uint64_t lost_samples;
};

void jfr_survey_deinit(struct jfr_survey *survey);

MUST_CHECK struct error *jfr_survey_file(struct jfr_survey *survey, const struct file_part *file,
                                         unsigned workers);

/*
 * Tells the collector of the events, and of the earliest sample among those that it keeps. With
 * HAS_HEAP it keeps the native allocations too.
 */
void jfr_survey_declare(struct jfr_survey *survey, struct collector *collector, bool has_heap);

/* Says which of the kept events the JDK recorded only in part. */
void jfr_survey_report_limits(const struct jfr_survey *survey, const struct input *input);
