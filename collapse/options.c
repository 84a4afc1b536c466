#include "collapse/options.h"

#include "collapse/formats.h"

static const char *output_name(size_t position) {
    return (const char *[]){"folded", "pprof", NULL}[position];
}

#define AT(member) .offset = offsetof(struct fold_settings, member)
#define FLAG(member) OPTION_FLAG, AT(member), NULL
#define TEXT(member) OPTION_TEXT, AT(member)
#define TEXTS(member) OPTION_TEXTS, AT(member)

static const struct option_spec options[] = {
    {"pid", FLAG(naming.pid), "add the pid to the root frame", .perl = true,
     .shared_help = "add ids to the root frame, or drop it"},
    {"tid", FLAG(naming.tid), "add the pid and tid to the root frame", .perl = true,
     .joined = true},
    {"no-comm", FLAG(naming.no_comm), "drop the root frame, so that threads merge", .joined = true},
    {"kernel", FLAG(naming.kernel), "tag kernel frames", .perl = true,
     .shared_help = "tag frames _[k], _[j], _[i] and _[.]"},
    {"jit", FLAG(naming.jit), "tag JIT frames", .perl = true, .joined = true},
    {"all", FLAG(naming.all), "tag kernel, JIT and inlined frames", .perl = true, .joined = true},
    {"tag", FLAG(naming.tag), "tag every frame", .joined = true},
    {"addrs", FLAG(naming.addrs), "show the address of unknown frames", .perl = true,
     .shared_help = "add addresses, or file and line"},
    {"srcline", FLAG(srcline), "add file and line to frames", .perl = true, .joined = true},
    {"context", FLAG(context), "add file and line to expanded frames", .perl = true,
     .joined = true},
    {"inline", FLAG(inlines), "expand inlined calls in perf script text too", .perl = true,
     .shared_help = "expand inlines in text too, or never"},
    {"no-inline", FLAG(no_inlines), "expand no inlined calls", .joined = true},
    {"no-demangle", FLAG(naming.no_demangle), "leave C++ and Rust symbols mangled",
     .shared_help = "no demangling; no <T>; [lib+0xSTART]"},
    {"short", FLAG(filters.shorten), "drop template arguments", .joined = true},
    {"by-function", FLAG(symbols.by_function), "name code with no symbol by its function's start",
     .joined = true},
    {"symfs", TEXT(symbols.symfs), "DIR", "look for the files that ran under DIR",
     .shared_help = "where the files that ran are now"},
    {"binary", TEXT(symbols.binary), "FILE", "the program that ran", .joined = true},
    {"kallsyms", TEXT(symbols.kallsyms), "FILE", "the recorded kernel's /proc/kallsyms",
     .shared_help = "kernel symbols; fetch missing files"},
    {"debuginfod", FLAG(symbols.asks_servers), "fetch missing files from DEBUGINFOD_URLS",
     .joined = true},
    {"missing", FLAG(symbols.lists_missing), "list the files that gave no names",
     .shared_help = "list nameless files; save for --symfs"},
    {"save-symbols", TEXT(symbols.save_folder), "DIR", "copy all that naming used, for --symfs",
     .joined = true},
    {"event", TEXTS(selection.events), "E", "keep this event; repeat it to sum several",
     .shared_help = "choose an event, or list them"},
    {"event-filter", TEXTS(selection.events), "E", "the same as --event", .perl = true,
     .joined = true},
    {"list", FLAG(selection.only_totals), "list the events, with totals and units", .joined = true},
    {"samples", FLAG(selection.count_samples), "count samples, not their periods",
     .shared_help = "count samples, or sum a traced field"},
    {"weight", TEXT(trace.weight_field), "FIELD", "sum this field of a tracepoint", .joined = true},
    {"off-cpu", FLAG(trace.off_cpu), "weigh by microseconds off the CPU"},
    {"blocked-only", FLAG(trace.blocked_only), "off-CPU time without preemption", .joined = true},
    {"wakeup", FLAG(trace.wakeup), "off-CPU time with the waker's stack on top", .joined = true},
    {"time", TEXTS(selection.times), "A,B", "keep these times; +A,+B from the first"},
    {"focus", TEXTS(filters.focus), "REGEX", "keep only stacks with a matching frame",
     .shared_help = "keep or drop the stacks that match"},
    {"ignore", TEXTS(filters.ignore), "REGEX", "drop stacks with a matching frame", .joined = true},
    {"hide", TEXTS(filters.hide), "REGEX", "remove matching frames",
     .shared_help = "remove frames; cut those below NAME"},
    {"skip-after", TEXTS(filters.skip_after), "NAME", "cut the frames nearer the root than NAME",
     .joined = true},
    {"recursion", FLAG(filters.recursion), "merge direct recursion",
     .shared_help = "merge recursion; keep time order"},
    {"flamechart", FLAG(selection.keep_order), "keep time order, thread by thread", .joined = true},
    {"header", FLAG(header), "start with event, unit and sample count",
     .shared_help = "start with the unit; add the command"},
    {"describe", FLAG(describe), "add the command, date and length to --header", .joined = true},
    {"format", OPTION_CHOICE, AT(format), "NAME", "read this format, whatever the content",
     .choice = format_name, .shared_help = "force the input's format; write pprof"},
    {"to", OPTION_CHOICE, AT(to), "FORMAT", "write folded text or pprof", .choice = output_name,
     .joined = true},
    {"no-diff", FLAG(no_diff), "folded frames may all end in a number",
     .shared_help = "allow numbered leaves, or lost samples"},
    {"allow-lost", FLAG(trace.allow_lost), "lost samples are a note, not a warning",
     .joined = true},
    {"workers", OPTION_COUNT, AT(parallelism.workers), "N", "use N threads (default: all CPUs)"},
};

const struct command fold_command = {
    .name = "stackfold",
    .usage = "[OPTION]... [FILE]...",
    .summary = "Fold profiles into lines of `frame;frame;frame COUNT`.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
};
