#include "collapse/options.h"

#include "collapse/fold.h"
#include "collapse/load/option_table.h"

static const char *output_name(size_t position) {
    return (const char *[]){"folded", "pprof", "speedscope", NULL}[position];
}

#define AT(member) .offset = offsetof(struct fold_settings, member)
#define FLAG(member) OPTION_FLAG, AT(member), NULL

static const struct option_spec options[] = {
    {"to", OPTION_CHOICE, AT(to), "FORMAT", "write folded text, pprof or speedscope",
     .choice = output_name, .heading = "Output"},
    {"header", FLAG(header), "start with event, unit and sample count"},
    {"describe", FLAG(load.describe), "add the command, date and length to --header"},
    {"timed", FLAG(load.selection.keep_time), "start each line with its time"},
    {"slice", OPTION_NUMBER, AT(load.selection.slice), "MS",
     "the same, merged in steps of MS milliseconds"},
    {"flamechart", FLAG(load.selection.keep_order), "keep time order, thread by thread"},
    {"missing", FLAG(load.symbols.lists_missing), "list the files that gave no names"},
    {"save-symbols", OPTION_TEXT, AT(load.symbols.save_folder), "DIR",
     "copy all that naming used, for --symfs"},

    {"event-filter", OPTION_TEXTS, AT(load.selection.events), "E", "the same as --event",
     .perl = true, .heading = "The Perl tools' spellings"},
    {"no-include-tid", FLAG(load.include_tid), "undo --include-tid", .clears = true},
    {"include-tname", FLAG(load.naming.no_comm), "undo --no-comm", .clears = true},
    {"no-include-tname", FLAG(load.naming.no_comm), "the same as --no-comm"},
    {"no-shorten-pkgs", FLAG(load.shorten_pkgs), "undo --shorten-pkgs", .clears = true},
};

const struct command fold_command = {
    .name = "stackfold",
    .usage = "[OPTION]... [FILE]...",
    .summary = "Fold profiles into lines of `frame;frame;frame COUNT`.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
    .shared = &load_option_table,
    .shares_perl_spellings = true,
    .examples = {"stackfold --header perf.data | grep -v idle | flame > cpu.svg",
                 "perf script | stackfold --off-cpu --no-kernel > waits.folded"},
};

void options_use_jstack_spellings(struct command *command) {
    static const struct option_spec joined[] = {
        {"include-tid", FLAG(load.include_tid), "keep the -N that ends a thread's name"},
        {"shorten-pkgs", FLAG(load.shorten_pkgs), "write java.lang.Thread as j.l.Thread"},
        {"noinclude-tid", FLAG(load.include_tid), "the same as --no-include-tid", .clears = true},
        {"noinclude-tname", FLAG(load.naming.no_comm), "the same as --no-include-tname"},
        {"noshorten-pkgs", FLAG(load.shorten_pkgs), "the same as --no-shorten-pkgs",
         .clears = true},
    };
    static struct option_spec all[ARRAY_SIZE(options) + ARRAY_SIZE(joined)];
    for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
        all[i] = i < ARRAY_SIZE(options) ? options[i] : joined[i - ARRAY_SIZE(options)];
        all[i].perl = strstr(all[i].name, "include-t") || strstr(all[i].name, "shorten-pkgs");
    }
    command->options = all;
    command->option_count = ARRAY_SIZE(all);
    command->shares_perl_spellings = false;
}
