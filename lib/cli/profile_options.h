/*
 * The options of fold that flame, foldtop and difffold take too. Those programs apply the filters
 * themselves, and pass the rest on to stackfold.
 *
 * Each list is rows of an option table. AT says where a member of fold's settings is stored, and
 * FILTER_AT where one of struct filters is. PERL is true where the Perl tool's spellings apply.
 */
#pragma once

/* clang-format off */
#define SELECTION_OPTIONS(AT) \
    {"event", OPTION_TEXTS, AT(selection.events), "E", "keep this event; repeat it to sum several", \
     .heading = "Events and weights"}, \
    {"samples", OPTION_FLAG, AT(selection.count_samples), NULL, "count samples, not their periods"}, \
    {"weight", OPTION_TEXT, AT(trace.weight_field), "FIELD", "sum this field of a tracepoint"}, \
    {"off-cpu", OPTION_FLAG, AT(trace.off_cpu), NULL, "weigh by microseconds off the CPU"}, \
    {"blocked-only", OPTION_FLAG, AT(trace.blocked_only), NULL, "off-CPU time without preemption"}, \
    {"wakeup", OPTION_FLAG, AT(trace.wakeup), NULL, "off-CPU time with the waker's stack on top"}, \
    {"wall", OPTION_FLAG, AT(trace.wall), NULL, "weigh by microseconds running and waiting"}, \
    {"allow-lost", OPTION_FLAG, AT(trace.allow_lost), NULL, "lost samples are a note, not a warning"}, \
    {"time", OPTION_TEXTS, AT(selection.times), "A,B", "keep these times; +A,+B counts from the first", \
     .heading = "Selection"}, \
    {"pids", OPTION_TEXTS, AT(selection.tasks.pids), "LIST", "keep these processes or threads"}, \
    {"cpus", OPTION_TEXTS, AT(selection.tasks.cpus), "LIST", "keep these CPUs, such as 0,2-3"}, \
    {"comms", OPTION_TEXTS, AT(selection.tasks.comms), "REGEX", "keep the matching commands"}, \
    {"label", OPTION_TEXTS, AT(selection.labels), "KEY[=VALUE]", "keep samples with this value, or split by KEY"}

#define FILTER_OPTIONS(FILTER_AT) \
    {"stable-names", OPTION_FLAG, FILTER_AT(stable_names), NULL, "drop what differs between builds and runs", \
     .heading = "Filters"}, \
    {"rename", OPTION_TEXTS, FILTER_AT(renames), "REGEX=TEXT", "rewrite matches in every name"}, \
    {"focus", OPTION_TEXTS, FILTER_AT(focus), "REGEX", "keep only stacks with a matching frame"}, \
    {"ignore", OPTION_TEXTS, FILTER_AT(ignore), "REGEX", "drop stacks with a matching frame"}, \
    {"hide", OPTION_TEXTS, FILTER_AT(hide), "REGEX", "remove matching frames"}, \
    {"skip-after", OPTION_TEXTS, FILTER_AT(skip_after), "NAME", "cut the frames nearer the root than NAME"}, \
    {"short", OPTION_FLAG, FILTER_AT(shorten), NULL, "drop template arguments"}, \
    {"recursion", OPTION_FLAG, FILTER_AT(recursion), NULL, "merge direct recursion"}

#define SYMBOL_OPTIONS(AT, PERL) \
    {"symfs", OPTION_TEXT, AT(symbols.symfs), "DIR", "look for the files that ran under DIR", \
     .heading = "Symbols"}, \
    {"binary", OPTION_TEXT, AT(symbols.binary), "FILE", "a copy of the program that ran"}, \
    {"kallsyms", OPTION_TEXT, AT(symbols.kallsyms), "FILE", "the recorded kernel's /proc/kallsyms"}, \
    {"debuginfod", OPTION_FLAG, AT(symbols.asks_servers), NULL, "fetch missing files from DEBUGINFOD_URLS"}, \
    {"inline", OPTION_FLAG, AT(inlines), NULL, "expand inlined calls in perf script text too", .perl = (PERL)}, \
    {"no-inline", OPTION_FLAG, AT(no_inlines), NULL, "expand no inlined calls"}, \
    {"by-function", OPTION_FLAG, AT(symbols.by_function), NULL, "name code with no symbol by its function's start"}, \
    {"stitch", OPTION_FLAG, AT(stitch), NULL, "give cut DWARF stacks the roots of fuller ones"}

#define NAMING_OPTIONS(AT, PERL) \
    {"pid", OPTION_FLAG, AT(naming.pid), NULL, "add the pid to the root frame", .perl = (PERL), \
     .heading = "Names"}, \
    {"tid", OPTION_FLAG, AT(naming.tid), NULL, "add the pid and tid to the root frame", .perl = (PERL)}, \
    {"no-comm", OPTION_FLAG, AT(naming.no_comm), NULL, "drop the root frame, so that threads merge"}, \
    {"no-kernel", OPTION_FLAG, AT(naming.no_kernel), NULL, "remove kernel frames"}, \
    {"addrs", OPTION_FLAG, AT(naming.addrs), NULL, "show the address of unknown frames", .perl = (PERL)}, \
    {"dso", OPTION_FLAG, AT(naming.dso), NULL, "put the library before each frame: libc.so.6`read"}, \
    {"srcline", OPTION_FLAG, AT(srcline), NULL, "add file and line to frames", .perl = (PERL)}, \
    {"no-demangle", OPTION_FLAG, AT(naming.no_demangle), NULL, "leave C++ and Rust symbols mangled"}
/* clang-format on */
