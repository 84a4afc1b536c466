#include "collapse/load/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collapse/core/probe.h"
#include "collapse/readers/alloc_table/reader.h"
#include "collapse/readers/chrome/reader.h"
#include "collapse/readers/dumps/eu_stack.h"
#include "collapse/readers/dumps/faulthandler.h"
#include "collapse/readers/dumps/gdb.h"
#include "collapse/readers/dumps/goroutines.h"
#include "collapse/readers/dumps/jstack.h"
#include "collapse/readers/dumps/py_spy.h"
#include "collapse/readers/firefox/reader.h"
#include "collapse/readers/folded/probe.h"
#include "collapse/readers/folded/reader.h"
#include "collapse/readers/heaptrack/reader.h"
#include "collapse/readers/jemalloc/reader.h"
#include "collapse/readers/jfr/reader.h"
#include "collapse/readers/macos/sample_report.h"
#include "collapse/readers/macos/xctrace.h"
#include "collapse/readers/massif/reader.h"
#include "collapse/readers/perf_data/reader.h"
#include "collapse/readers/perf_script/reader.h"
#include "collapse/readers/picture/async_html.h"
#include "collapse/readers/picture/titled_svg.h"
#include "collapse/readers/pprof/reader.h"
#include "collapse/readers/speedscope/reader.h"
#include "collapse/readers/svg/reader.h"
#include "collapse/readers/tracers/bpftrace.h"
#include "collapse/readers/tracers/indented.h"
#include "collapse/readers/tracers/indented_probe.h"
#include "collapse/readers/v8/reader.h"
#include "lib/formats/foreign.h"
#include "lib/formats/perf_abi.h"
#include "lib/io/overwrite.h"

/* The reading of one input. The functions below serve readers with options of their own. */
struct reading {
    const struct load_options *options;
    struct collector *collector;
    struct pairs *pairs;
    struct series *series;
    struct input *input;
};

static struct error *read_perf_data(struct reading reading) {
    struct perf_data_options options = {
        .trace = &reading.options->trace,
        .only_modules = reading.options->facts == FACTS_ONLY_LIBRARIES,
        .as_recorded = reading.options->as_recorded,
        .stitch = reading.options->stitch,
        .workers = reading.options->parallelism.workers,
    };
    return perf_data_read(reading.input, reading.collector, &options);
}

static struct error *read_perf_script(struct reading reading) {
    const struct load_options *given = reading.options;
    struct perf_script_options options = {
        .trace = &given->trace,
        .parallelism = given->parallelism,
        .expand_inlines = given->inlines && !given->no_inlines,
        .add_lines = given->context && !given->no_inlines,
        .keep_source_lines = given->srcline || given->facts == FACTS_WITH_LINES,
    };
    return perf_script_read(reading.input, reading.collector, &options);
}

static struct error *read_jstack(struct reading reading) {
    struct jstack_options options = {
        .keeps_numbers = reading.options->include_tid,
        .shortens_packages = reading.options->shorten_pkgs,
    };
    return jstack_read(reading.input, reading.collector, &options);
}

static struct error *read_folded(struct reading reading) {
    return folded_read(reading.input, reading.collector, reading.pairs,
                       reading.options->parallelism);
}

struct format {
    const char *name;
    /* START is the first bytes of the input, or all of them if WHOLE. */
    bool (*recognise)(struct span start, bool whole);
    /* A format has one of these. */
    struct error *(*read)(struct input *input, struct collector *collector);
    struct error *(*read_with_options)(struct reading reading);
    struct error *(*read_into_series)(struct input *input, struct series *series);
    /* It goes with the last. It may read the input, and set where that stands in a series. */
    bool (*is_snapshot)(struct input *input, uint64_t *order);
    bool wants_whole_lines; /* The start of a line, such as an address, could pass for a count. */
    bool has_traces;        /* It serves --off-cpu and --weight. */
    bool streams;           /* Its samples can be used as they come. */
};

/* The first to recognise an input reads it, so the least particular comes last. */
static const struct format formats[] = {
    {.name = "perf-data",
     .recognise = perf_data_recognise,
     .read_with_options = read_perf_data,
     .has_traces = true,
     .streams = true},
    {.name = "jfr", .recognise = jfr_recognise, .read = jfr_read},
    {.name = "firefox", .recognise = firefox_recognise, .read = firefox_read},
    {.name = "v8", .recognise = v8_recognise, .read = v8_read},
    {.name = "speedscope", .recognise = speedscope_recognise, .read = speedscope_read},
    {.name = "chrome", .recognise = chrome_recognise, .read = chrome_read},
    {.name = "pprof",
     .recognise = pprof_recognise,
     .read_into_series = pprof_read,
     .is_snapshot = pprof_is_snapshot},
    {.name = "svg", .recognise = svg_recognise, .read = svg_read},
    {.name = "flamegraph-svg", .recognise = titled_svg_recognise, .read = titled_svg_read},
    {.name = "async-html", .recognise = async_html_recognise, .read = async_html_read},
    {.name = "xctrace", .recognise = xctrace_recognise, .read = xctrace_read},
    {.name = "macos-sample", .recognise = sample_report_recognise, .read = sample_report_read},
    {.name = "jemalloc",
     .recognise = jemalloc_recognise,
     .read_into_series = jemalloc_read,
     .is_snapshot = jemalloc_is_snapshot},
    {.name = "massif", .recognise = massif_recognise, .read = massif_read},
    {.name = "heaptrack", .recognise = heaptrack_recognise, .read = heaptrack_read},
    {.name = "jstack", .recognise = jstack_recognise, .read_with_options = read_jstack},
    {.name = "gdb", .recognise = gdb_recognise, .read = gdb_read},
    {.name = "eu-stack", .recognise = eu_stack_recognise, .read = eu_stack_read},
    {.name = "goroutines", .recognise = goroutines_recognise, .read = goroutines_read},
    {.name = "faulthandler", .recognise = faulthandler_recognise, .read = faulthandler_read},
    {.name = "py-spy", .recognise = py_spy_recognise, .read = py_spy_read},
    {.name = "alloc-table", .recognise = alloc_table_recognise, .read = alloc_table_read},
    {.name = "bpftrace", .recognise = bpftrace_recognise, .read = bpftrace_read},
    {.name = "stack-counts",
     .recognise = stack_counts_recognise,
     .read = stack_counts_read,
     .wants_whole_lines = true},
    {.name = "perf-script",
     .recognise = perf_script_recognise,
     .read_with_options = read_perf_script,
     .has_traces = true,
     .streams = true},
    {.name = "folded",
     .recognise = folded_recognise,
     .read_with_options = read_folded,
     .streams = true},
};

const char *format_name(size_t position) {
    return position < ARRAY_SIZE(formats) ? formats[position].name : NULL;
}

static struct error *read_as(const struct format *format, struct reading reading) {
    const struct trace_options *trace = &reading.options->trace;
    if (trace_is_wanted(trace) && !format->has_traces && input_peek(reading.input, 1).size)
        return error_create("%s needs a perf recording or its text, and this is %s input",
                            trace->weight_field ? "--weight"
                            : trace->wall       ? "--wall"
                                                : "--off-cpu",
                            format->name);
    if (format->read_with_options != read_folded)
        reading.pairs->plain_input = reading.input->name;
    return format->read               ? format->read(reading.input, reading.collector)
           : format->read_into_series ? format->read_into_series(reading.input, reading.series)
                                      : format->read_with_options(reading);
}

static struct error *explain_unknown(struct span start) {
    struct damage bad;
    struct buffer cause = {0};
    folded_probe(start, start.size < FIRST_PROBE_SIZE, &bad);
    if (bad.count && !span_find(start, '\0'))
        buffer_printf(&cause, " (as folded text, line %" PRIu64 ": %s)", bad.first, bad.cause);
    const struct foreign_format *foreign = foreign_identify(start, FOREIGN_POSSIBLE);
    struct error *error =
        foreign ? error_create("not a profile that flamekit reads: this looks like %s; %s%s",
                               foreign->name, foreign->advice,
                               foreign->certainty == FOREIGN_POSSIBLE ? buffer_string(&cause) : "")
                : error_create("not a profile that flamekit reads%s; `man stackfold` lists the "
                               "formats, and --format forces one",
                               buffer_string(&cause));
    buffer_deinit(&cause);
    return error;
}

static bool is_recognised(const struct format *format, struct span start, bool whole) {
    const char *last_newline = span_find_last(start, '\n');
    if (format->wants_whole_lines && !whole && last_newline)
        start = span_between(start.data, last_newline + 1);
    return format->recognise(start, whole);
}

/* NULL if START leaves it open. */
static const struct format *format_recognised(struct span start, bool whole) {
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
        if (is_recognised(&formats[i], start, whole))
            return &formats[i];
    return NULL;
}

/* NULL if the input is of none. */
static const struct format *format_of(const struct load_options *options, struct input *input) {
    if (options->format >= 0)
        return &formats[options->format];
    for (size_t size = FIRST_PROBE_SIZE; size <= LARGEST_PROBE_SIZE; size *= PROBE_GROWTH) {
        struct span start = input_peek(input, size);
        if (foreign_identify(start, FOREIGN_CERTAIN))
            break;
        const struct format *format = format_recognised(start, start.size < size);
        if (format)
            return format;
    }
    return NULL;
}

/* The format that the bytes so far show, if they show one. */
static const struct format *format_so_far(const struct load_options *options, struct span start) {
    const char *last_newline = span_find_last(start, '\n');
    if (!perf_is_pipe_format(start)) {
        if (!last_newline || perf_has_magic(start))
            return NULL;
        start = span_between(start.data, last_newline + 1);
    }
    if (options->format < 0)
        return format_recognised(start, false);
    return formats[options->format].recognise(start, false) ? &formats[options->format] : NULL;
}

struct error *format_read_live(const struct load_options *options, struct collector *collector,
                               struct pairs *pairs, struct input *input, bool *streams) {
    const struct format *format;
    for (struct span start;
         !(format = format_so_far(options, start = input_peek(input, FIRST_PROBE_SIZE)));)
        if (start.size == FIRST_PROBE_SIZE || !input_await_more(input))
            return NULL;
    struct reading reading = {
        .options = options, .collector = collector, .pairs = pairs, .input = input};
    *streams = format->streams;
    return format->streams ? read_as(format, reading) : NULL;
}

bool format_is_snapshot(const struct load_options *options, const char *path, uint64_t *order) {
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    /* Whatever is wrong with the file is told when it is read. */
    struct messages silence = {.stream = NULL};
    struct input input;
    struct error *error = input_open(&input, path, &silence);
    bool is_snapshot = false;
    if (!error) {
        const struct format *format = format_of(options, &input);
        is_snapshot = format && format->is_snapshot && format->is_snapshot(&input, order);
        /* Its reader will tell what more it holds. */
        input.holds = HOLDS_STACKS;
        error = input_close(&input, NULL);
    }
    error_destroy(error);
    return is_snapshot;
}

static struct error *read_input(struct reading reading) {
    const struct format *format = format_of(reading.options, reading.input);
    return format ? read_as(format, reading)
                  : explain_unknown(input_peek(reading.input, FIRST_PROBE_SIZE));
}

/* The further files of a series share the locations of the first, which is still open. */
static struct error *read_further(struct reading reading, const char *path) {
    struct input input;
    TRY(input_open(&input, path, collector_messages(reading.collector)));
    reading.input = &input;
    return input_close(&input, read_input(reading));
}

static struct error *finish_series(struct reading reading, bool *has_snapshots) {
    if (!reading.series->snapshots)
        return NULL;
    if (*has_snapshots)
        return error_create("snapshots of a heap are not added up, and those in a pipe join no "
                            "others; give all as files, or all in one pipe");
    *has_snapshots = reading.collector->input.has_heap = true;
    return series_finish(reading.series, reading.input);
}

struct error *format_read(const struct load_options *options, struct collector *collector,
                          struct pairs *pairs, string_list paths, bool *has_snapshots) {
    /* `perf record --threads` makes a directory, with its header in this file. */
    const char *path = paths.items[0];
    char *inside = xasprintf("%s/data", path);
    struct input input;
    struct error *error = input_open(&input, access(inside, F_OK) == 0 ? inside : path,
                                     collector_messages(collector));
    struct series series = {.collector = collector, .has_several = paths.count > 1};
    struct reading reading = {.options = options,
                              .collector = collector,
                              .pairs = pairs,
                              .series = &series,
                              .input = &input};
    if (!error) {
        struct error *further = NULL;
        collector_start_input(collector, &input);
        error = read_input(reading);
        for (size_t i = 1; !error && !further && i < paths.count; i++)
            further = read_further(reading, paths.items[i]);
        if (!error && !further)
            error = finish_series(reading, has_snapshots);
        error = collector_finish_input(collector, &input, further ? further : error);
        /* The error of a further file has that file's name already. */
        struct error *closing = input_close(&input, further ? NULL : error);
        if (further)
            error_destroy(closing);
        else
            error = closing;
    }
    series_deinit(&series);
    /* These outlast the input. */
    pairs->plain_input = pairs->plain_input == inside ? path : pairs->plain_input;
    pairs->unpaired_input = pairs->unpaired_input == inside ? path : pairs->unpaired_input;
    free(inside);
    return error;
}
