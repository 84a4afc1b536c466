#include "collapse/options.h"

#include "collapse/formats.h"
#include "lib/cli/profile_options.h"

static const char *output_name(size_t position) {
    return (const char *[]){"folded", "pprof", "speedscope", NULL}[position];
}

#define AT(member) .offset = offsetof(struct fold_settings, member)
#define FLAG(member) OPTION_FLAG, AT(member), NULL
#define TEXT(member) OPTION_TEXT, AT(member)
#define FILTER_AT(member) AT(filters.member)

static const struct option_spec options[] = {
    SELECTION_OPTIONS(AT),
    FILTER_OPTIONS(FILTER_AT),
    NAMING_OPTIONS(AT, true),
    {"context", FLAG(context), "add file and line to expanded frames", .perl = true},
    {"kernel", FLAG(naming.kernel), "tag kernel frames _[k]", .perl = true},
    {"jit", FLAG(naming.jit), "tag JIT frames _[j]", .perl = true},
    {"all", FLAG(naming.all), "tag those, and inlined frames _[i]", .perl = true},
    {"tag", FLAG(naming.tag), "tag every frame, user frames _[.]"},
    {"as-printed", FLAG(naming.as_printed), "keep a tracer's or a dump's own spelling"},
    {"include-tid", FLAG(include_tid), "keep the -N that ends a thread's name",
     .heading = "Java thread dumps"},
    {"no-include-tid", FLAG(include_tid), "drop it (default)", .clears = true},
    {"include-tname", FLAG(naming.no_comm), "make the thread the root frame (default)",
     .clears = true},
    {"no-include-tname", FLAG(naming.no_comm), "the same as --no-comm"},
    {"shorten-pkgs", FLAG(shorten_pkgs), "write java.lang.Thread as j.l.Thread"},
    {"no-shorten-pkgs", FLAG(shorten_pkgs), "keep packages whole (default)", .clears = true},
    SYMBOL_OPTIONS(AT, true),
    {"missing", FLAG(symbols.lists_missing), "list the files that gave no names"},
    {"save-symbols", TEXT(symbols.save_folder), "DIR", "copy all that naming used, for --symfs"},
    {"format", OPTION_CHOICE, AT(format), "NAME", "read this format, whatever the content",
     .choice = format_name, .heading = "Input"},
    {"list", FLAG(selection.only_totals), "list the events, with totals and units"},
    {"event-filter", OPTION_TEXTS, AT(selection.events), "E", "the same as --event", .perl = true},
    {"no-diff", FLAG(no_diff), "folded frames may all end in a number"},
    {"workers", OPTION_COUNT, AT(parallelism.workers), "N", "use N threads (default: all CPUs)"},
    {"to", OPTION_CHOICE, AT(to), "FORMAT", "write folded text, pprof or speedscope",
     .choice = output_name, .heading = "Output"},
    {"header", FLAG(header), "start with event, unit and sample count"},
    {"describe", FLAG(describe), "add the command, date and length to --header"},
    {"timed", FLAG(selection.keep_time), "start each line with its time"},
    {"slice", OPTION_NUMBER, AT(selection.slice), "MS",
     "the same, merged in steps of MS milliseconds"},
    {"flamechart", FLAG(selection.keep_order), "keep time order, thread by thread"},
};

const struct command fold_command = {
    .name = "stackfold",
    .usage = "[OPTION]... [FILE]...",
    .summary = "Fold profiles into lines of `frame;frame;frame COUNT`.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
    .examples = {"stackfold --header perf.data | grep -v idle | flame > cpu.svg",
                 "perf script | stackfold --off-cpu --no-kernel > waits.folded"},
};

void options_use_jstack_spellings(struct command *command) {
    static const struct option_spec joined[] = {
        {"noinclude-tid", FLAG(include_tid), "the same as --no-include-tid", .clears = true},
        {"noinclude-tname", FLAG(naming.no_comm), "the same as --no-include-tname"},
        {"noshorten-pkgs", FLAG(shorten_pkgs), "the same as --no-shorten-pkgs", .clears = true},
    };
    static struct option_spec all[ARRAY_SIZE(options) + ARRAY_SIZE(joined)];
    for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
        all[i] = i < ARRAY_SIZE(options) ? options[i] : joined[i - ARRAY_SIZE(options)];
        all[i].perl = strstr(all[i].name, "include-t") || strstr(all[i].name, "shorten-pkgs");
    }
    command->options = all;
    command->option_count = ARRAY_SIZE(all);
}
