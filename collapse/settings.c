#include "collapse/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "collapse/formats.h"

static const char *output_name(size_t position) {
    return (const char *[]){"folded", "pprof", NULL}[position];
}

#define AT(member) .offset = offsetof(struct fold_settings, member)
#define FLAG(member) OPTION_FLAG, AT(member)

static const struct option_spec options[] = {
    {"pid", FLAG(naming.pid), .help = "add the pid to the root frame", .perl = true},
    {"tid", FLAG(naming.tid), .help = "add the pid and tid to the root frame", .perl = true},
    {"no-comm", FLAG(no_comm), .help = "drop the root frame, so that threads merge"},
    {"kernel", FLAG(naming.kernel), .help = "tag kernel frames _[k]", .perl = true},
    {"jit", FLAG(naming.jit), .help = "tag JIT frames _[j]", .perl = true},
    {"all", FLAG(naming.all), .help = "tag kernel, JIT and inlined (_[i]) frames", .perl = true},
    {"tag", FLAG(naming.tag), .help = "tag every frame, user ones _[.]"},
    {"addrs", FLAG(naming.addrs), .help = "show the address of unknown frames", .perl = true},
    {"srcline", FLAG(srcline), .help = "add file and line to frames", .perl = true},
    {"inline", FLAG(inlines), .help = "expand inlined calls in perf script text too", .perl = true},
    {"no-inline", FLAG(no_inlines), .help = "expand no inlined calls"},
    {"context", FLAG(context), .help = "add file and line to expanded frames", .perl = true},
    {"symfs", OPTION_TEXT, AT(symfs), "DIR", "look for the files that ran under DIR"},
    {"kallsyms", OPTION_TEXT, AT(kallsyms), "FILE", "the recorded kernel's /proc/kallsyms"},
    {"binary", OPTION_TEXT, AT(binary), "FILE", "the program that ran"},
    {"no-demangle", FLAG(naming.no_demangle), .help = "leave C++ and Rust symbols mangled"},
    {"event", OPTION_TEXTS, AT(events), "NAME", "keep this event; repeat it to sum several"},
    {"event-filter", OPTION_TEXTS, AT(events), "NAME", "the same as --event", .perl = true},
    {"list", FLAG(list), .help = "list the events, with totals and units"},
    {"samples", FLAG(samples), .help = "count samples, not their periods"},
    {"weight", OPTION_TEXT, AT(weight), "FIELD", "sum this field of a tracepoint"},
    {"off-cpu", FLAG(off_cpu), .help = "weigh stacks by microseconds off the CPU"},
    {"blocked-only", FLAG(blocked_only), .help = "the same, without time lost to preemption"},
    {"wakeup", FLAG(wakeup), .help = "the same, with the waker's stack on top"},
    {"time", OPTION_TEXT, AT(time), "A,B", "keep these timestamps; +A,+B from the first"},
    {"focus", OPTION_TEXTS, AT(filters.focus), "REGEX", "keep only stacks with a matching frame"},
    {"ignore", OPTION_TEXTS, AT(filters.ignore), "REGEX", "drop stacks with a matching frame"},
    {"hide", OPTION_TEXTS, AT(filters.hide), "REGEX", "remove matching frames"},
    {"skip-after", OPTION_TEXTS, AT(filters.skip_after), "NAME", "cut the frames nearer the root"},
    {"recursion", FLAG(filters.recursion), .help = "merge direct recursion"},
    {"short", FLAG(filters.shorten), .help = "drop template arguments"},
    {"allow-lost", FLAG(allow_lost), .help = "lost samples are a note, not a warning"},
    {"flamechart", FLAG(flamechart), .help = "keep time order, thread by thread"},
    {"header", FLAG(header), .help = "start with a line of event, unit and sample count"},
    {"to", OPTION_CHOICE, AT(to), "FORMAT", "write folded text or pprof", .choice = output_name},
    {"format", OPTION_CHOICE, AT(format), "NAME", "read this format, whatever the content",
     .choice = format_name},
    {"no-diff", FLAG(no_diff), .help = "folded frames may all end in a number"},
    {"workers", OPTION_COUNT, AT(parallelism.workers), "N", "use N threads (default: all CPUs)"},
};

const struct command fold_command = {
    .name = "stackfold",
    .usage = "[OPTION]... [FILE]...",
    .summary = "Fold profiles into lines of `frame;frame;frame COUNT`.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
};

void fold_settings_init(struct fold_settings *settings) {
    *settings = (struct fold_settings){.format = -1};
}

void fold_settings_deinit(struct fold_settings *settings) {
    free(settings->events.items);
    filters_deinit(&settings->filters);
}

static struct error *check_path(const char *option, const char *path) {
    if (path && access(path, R_OK) != 0)
        return error_create("%s %s: %s", option, path, strerror(errno));
    return NULL;
}

struct error *fold_settings_check(const struct fold_settings *settings) {
    if (settings->weight && (settings->samples || fold_is_off_cpu(settings)))
        return error_create("--weight and %s each choose the weight; give one of them",
                            settings->samples ? "--samples" : "--off-cpu");
    TRY(filters_check(&settings->filters));
    TRY(check_path("--symfs", settings->symfs));
    TRY(check_path("--kallsyms", settings->kallsyms));
    return check_path("--binary", settings->binary);
}

struct symbol_options fold_symbol_options(const struct fold_settings *settings,
                                          bool raw_addresses) {
    return (struct symbol_options){
        .symfs = settings->symfs,
        .kallsyms = settings->kallsyms,
        .binary = settings->binary,
        .inlines = (raw_addresses || settings->inlines) && !settings->no_inlines,
        .lines = settings->context || settings->srcline,
        .addresses = settings->naming.addrs,
    };
}
