#include "collapse/load/option_table.h"

#include <stdlib.h>
#include <unistd.h>

#include "collapse/load/formats.h"

#define AT(member) .offset = offsetof(struct load_options, member)
#define FLAG(member) OPTION_FLAG, AT(member), NULL
#define TEXT(member) OPTION_TEXT, AT(member)
#define TEXTS(member) OPTION_TEXTS, AT(member)

static const struct option_spec specs[] = {
    {"format", OPTION_CHOICE, AT(format), "NAME", "read this format, whatever the content",
     .choice = format_name, .heading = "Input"},
    {"list", FLAG(selection.only_totals), "list the events, with totals and units"},
    {"no-diff", FLAG(no_diff), "folded frames may all end in a number"},
    {"workers", OPTION_COUNT, AT(parallelism.workers), "N", "use N threads (default: all CPUs)"},

    {"event", TEXTS(selection.events), "E", "keep this event; A,B or all keeps several apart",
     .heading = "Events and weights"},
    {"samples", FLAG(selection.count_samples), "count samples, not their periods"},
    {"weight", TEXT(trace.weight_field), "FIELD", "sum this field of a tracepoint"},
    {"off-cpu", FLAG(trace.off_cpu), "weigh by microseconds off the CPU"},
    {"blocked-only", FLAG(trace.blocked_only), "off-CPU time without preemption"},
    {"wakeup", FLAG(trace.wakeup), "off-CPU time with the waker's stack on top"},
    {"wall", FLAG(trace.wall), "weigh by microseconds running and waiting"},
    {"allow-lost", FLAG(trace.allow_lost), "lost samples are a note, not a warning"},

    {"time", TEXTS(selection.times), "A,B", "keep these times; +A,+B counts from the first",
     .heading = "Selection"},
    {"at", TEXT(selection.at), "WHEN", "memory held at: peak, end or +SECONDS"},
    {"pids", TEXTS(selection.tasks.pids), "LIST", "keep these processes or threads"},
    {"cpus", TEXTS(selection.tasks.cpus), "LIST", "keep these CPUs, such as 0,2-3"},
    {"comms", TEXTS(selection.tasks.comms), "REGEX", "keep the matching commands"},
    {"label", TEXTS(selection.labels), "KEY[=VALUE]",
     "keep samples with this value, or split by KEY"},

    {"stable-names", FLAG(filters.stable_names), "drop what differs between builds and runs",
     .heading = "Filters"},
    {"rename", TEXTS(filters.renames), "REGEX=TEXT", "rewrite matches in every name"},
    {"focus", TEXTS(filters.focus), "REGEX", "keep only stacks with a matching frame"},
    {"ignore", TEXTS(filters.ignore), "REGEX", "drop stacks with a matching frame"},
    {"hide", TEXTS(filters.hide), "REGEX", "remove matching frames"},
    {"skip-after", TEXTS(filters.skip_after), "NAME", "cut the frames nearer the root than NAME"},
    {"short", FLAG(filters.shorten), "drop template arguments"},
    {"recursion", FLAG(filters.recursion), "merge direct recursion"},

    {"pid", FLAG(naming.pid), "add the pid to the root frame", .perl = true, .heading = "Names"},
    {"tid", FLAG(naming.tid), "add the pid and tid to the root frame", .perl = true},
    {"no-comm", FLAG(naming.no_comm), "drop the root frame, so that threads merge"},
    {"no-kernel", FLAG(naming.no_kernel), "remove kernel frames"},
    {"addrs", FLAG(naming.addrs), "show the address of unknown frames", .perl = true},
    {"dso", FLAG(naming.dso), "put the library before each frame: libc.so.6`read"},
    {"srcline", FLAG(srcline), "add file and line to frames", .perl = true},
    {"no-demangle", FLAG(naming.no_demangle), "leave C++ and Rust symbols mangled"},
    {"context", FLAG(context), "add file and line to expanded frames", .perl = true},
    {"kernel", FLAG(naming.kernel), "tag kernel frames _[k]", .perl = true},
    {"jit", FLAG(naming.jit), "tag JIT frames _[j]", .perl = true},
    {"all", FLAG(naming.all), "tag those, and inlined frames _[i]", .perl = true},
    {"tag", FLAG(naming.tag), "tag every frame, user frames _[.]"},
    {"as-printed", FLAG(naming.as_printed), "keep a tracer's or a dump's own spelling"},
    {"include-tid", FLAG(include_tid), "keep the -N that ends a Java thread's name"},
    {"shorten-pkgs", FLAG(shorten_pkgs), "write java.lang.Thread as j.l.Thread"},

    {"symfs", TEXT(symbols.symfs), "DIR", "look for the files that ran under DIR",
     .heading = "Symbols"},
    {"binary", TEXT(symbols.binary), "FILE", "a copy of the program that ran"},
    {"kallsyms", TEXT(symbols.kallsyms), "FILE", "the recorded kernel's /proc/kallsyms"},
    {"debuginfod", FLAG(symbols.asks_servers), "fetch missing files from DEBUGINFOD_URLS"},
    {"inline", FLAG(inlines), "expand inlined calls in perf script text too", .perl = true},
    {"no-inline", FLAG(no_inlines), "expand no inlined calls"},
    {"by-function", FLAG(symbols.by_function), "name code with no symbol by its function's start"},
    {"stitch", FLAG(stitch), "give cut DWARF stacks the roots of fuller ones"},
    {"as-recorded", FLAG(as_recorded), "keep the frames that perf script prints"},
};

const struct option_table load_option_table = {.items = specs, .count = ARRAY_SIZE(specs)};

void load_options_deinit(struct load_options *options) {
    free(options->selection.events.items);
    free(options->selection.times.items);
    free(options->selection.labels.items);
    task_options_deinit(&options->selection.tasks);
    filters_deinit(&options->filters);
}

static struct error *check_path(const char *option, const char *path) {
    if (path && access(path, R_OK) != 0)
        return error_create("%s %s: %s", option, path, strerror(errno));
    return NULL;
}

struct error *load_options_check(const struct load_options *options) {
    const struct selection_options *selection = &options->selection;
    if (options->trace.weight_field &&
        (selection->count_samples || trace_is_off_cpu(&options->trace)))
        return error_create("--weight and %s each choose the weight; give one of them",
                            selection->count_samples ? "--samples" : "--off-cpu");
    if (selection->slice != 0 && (selection->slice < 0.001 || selection->slice > 1e9))
        return error_create("--slice takes milliseconds, from 0.001 to 1000000000");
    if (options->trace.wall && (selection->count_samples || selection->events.count))
        return error_create("--wall adds up the time of two events, so it takes no --%s",
                            selection->count_samples ? "samples" : "event");
    if (selection->at && !moment_parse(span_of(selection->at), &(struct moment){0}))
        return error_create(
            "--at takes peak, end, or seconds from the start such as +1.5; not '%s'",
            selection->at);
    TRY(filters_check(&options->filters));
    TRY(check_path("--symfs", options->symbols.symfs));
    TRY(check_path("--kallsyms", options->symbols.kallsyms));
    return check_path("--binary", options->symbols.binary);
}
