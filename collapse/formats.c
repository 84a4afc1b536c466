#include "collapse/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/folded/folded_read.h"

/* The first to recognise an input reads it, so the least particular comes last. */
static const struct format *const formats[] = {
    &perf_data_format,    &pprof_format,       &jemalloc_format, &bpftrace_format,
    &stack_counts_format, &perf_script_format, &folded_format,
};

const char *format_name(size_t position) {
    return position < ARRAY_SIZE(formats) ? formats[position]->name : NULL;
}

static struct error *read_as(const struct format *format, struct collector *collector,
                             struct input *input) {
    if (fold_is_tracing(collector->settings) && !format->has_traces && input_peek(input, 1).size)
        return error_create("%s needs a perf recording or its text, and this is %s input",
                            collector->settings->weight ? "--weight" : "--off-cpu", format->name);
    return format->read(collector, input);
}

static struct error *explain_unknown(struct span start) {
    struct damage bad;
    struct buffer cause = {0};
    folded_recognise(start, start.size < FORMAT_PROBE_SIZE, &bad);
    if (bad.count && !span_find(start, '\0'))
        buffer_printf(&cause, " (as folded text, line %" PRIu64 ": %s)", bad.first, bad.cause);
    struct error *error = error_create(
        "not a profile that flamekit's fold knows%s; --format forces one. Has the system's fold "
        "wrapped it? To wrap lines with the system's fold, give it a width, as in `fold -w 80`",
        buffer_string(&cause));
    buffer_deinit(&cause);
    return error;
}

static struct error *read_input(struct collector *collector, struct input *input) {
    if (collector->settings->format >= 0)
        return read_as(formats[collector->settings->format], collector, input);
    for (size_t size = FORMAT_PROBE_SIZE; size <= FORMAT_LARGEST_PROBE; size *= 16) {
        struct span start = input_peek(input, size);
        for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
            if (formats[i]->recognise(start, start.size < size))
                return read_as(formats[i], collector, input);
    }
    return explain_unknown(input_peek(input, FORMAT_PROBE_SIZE));
}

struct error *format_read(struct collector *collector, const char *path) {
    /* `perf record --threads` makes a directory, with its header in this file. */
    char *inside = xasprintf("%s/data", path);
    struct input input;
    struct error *error =
        input_open(&input, access(inside, F_OK) == 0 ? inside : path, collector->messages);
    collector_start_input(collector);
    if (!error)
        error = input_close(&input, read_input(collector, &input));
    free(inside);
    return error;
}
