/* The formats that fold reads. A new one is a file with two functions, and a row in formats.c. */
#pragma once

#include "collapse/core/collector.h"
#include "lib/io/input.h"

/* A long preamble of comments can hide an input's content, so a first look may need a longer one.
 */
enum { FORMAT_PROBE_SIZE = 64 << 10, FORMAT_LARGEST_PROBE = 16 << 20 };

struct format {
    const char *name;
    /* START is the first bytes of the input, or all of them if WHOLE. */
    bool (*recognise)(struct span start, bool whole);
    struct error *(*read)(struct collector *collector, struct input *input);
    bool has_traces; /* It serves --off-cpu and --weight. */
};

extern const struct format perf_data_format;
extern const struct format pprof_format;
extern const struct format jemalloc_format;
extern const struct format bpftrace_format;
extern const struct format stack_counts_format;
extern const struct format perf_script_format;
extern const struct format folded_format;

/* NULL after the last. */
const char *format_name(size_t position);

/* Reads one input, in the format that the settings force or else the one that its content shows. */
MUST_CHECK struct error *format_read(struct collector *collector, const char *path);
