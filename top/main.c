#include <stdlib.h>
#include <sys/stat.h>

#include "lib/profile/pattern.h"
#include "lib/report/table.h"
#include "top/report.h"
#include "top/rows.h"

static const char *sort_name(size_t sort) {
    return (const char *[]){"self", "children", NULL}[sort];
}

#define AT(member) .offset = offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"by", OPTION_CHOICE, AT(by), "ROW", "sum by function, dso, file, line or comm",
     .choice = row_kind_name, .heading = "The table"},
    {"sort", OPTION_CHOICE, AT(sort), "KEY", "order by self or children", .choice = sort_name},
    {"limit", OPTION_COUNT, AT(limit), "N", "print N rows (30 in text, else all)"},
    {"callers", OPTION_TEXTS, AT(callers), "REGEX", "list what calls the matching functions"},
    {"callees", OPTION_TEXTS, AT(callees), "REGEX", "list what the matching functions call"},
    {"annotate", OPTION_TEXTS, AT(annotated), "REGEX",
     "print the matching functions' source, with shares"},
    {"source", OPTION_TEXTS, AT(source_folders), "DIR", "look for source files in DIR"},
    {"units", OPTION_FLAG, AT(units), .help = "add ms or MiB to the rows, as on a terminal"},
    {"to", OPTION_CHOICE, AT(format), "FORMAT", "text, tsv, json or markdown",
     .choice = table_format_name},
    {"no-diff", OPTION_FLAG, AT(no_diff), .help = "frames may all end in a number"},
    {"workers", OPTION_COUNT, AT(parallelism.workers), "N", "use N threads (default: all CPUs)"},
};

static const struct command command = {
    .name = "foldtop",
    .usage = "[OPTION]... [FILE]...",
    .summary = "Print each function's own and inclusive share of a profile.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
    .examples = {"foldtop perf.data", "foldtop --callers '^malloc$' --time +2,+3 perf.data"},
    .reads_profiles = true,
};

/* A label with no value becomes a root frame. */
static bool changes_root(struct span option) {
    return span_equal(option, SPAN("--no-comm")) ||
           (span_eat(&option, SPAN("--label=")) && !span_find(option, '='));
}

static struct error *check_settings(const struct settings *settings, const string_list *for_fold) {
    bool follows_calls = settings->callers.count || settings->callees.count;
    if (settings->callers.count && settings->callees.count)
        return error_create("give --callers or --callees, not both");
    if (settings->annotated.count && (follows_calls || settings->by != BY_FUNCTION))
        return error_create("--annotate chooses the rows; leave out --by, --callers and --callees");
    if (settings->by == BY_COMM && follows_calls)
        return error_create("a command has no callers or callees; use --focus with --by comm");
    for (size_t i = 0; i < for_fold->count && settings->by == BY_COMM; i++)
        if (changes_root(span_of(for_fold->items[i])))
            return error_create(
                "--by comm needs each stack to start with its command; leave out %s",
                for_fold->items[i]);
    if (settings->source_folders.count && !settings->annotated.count)
        return error_create("--source is for --annotate; give that too");
    for (size_t i = 0; i < settings->source_folders.count; i++) {
        struct stat status;
        const char *folder = settings->source_folders.items[i];
        if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
            return error_create("--source %s: no such folder", folder);
    }
    return pattern_check("--annotate", &settings->annotated);
}

static struct error *foldtop(struct program *program, void *settings) {
    TRY(check_settings(settings, &program->fold_options));
    TRY(program_default_input(program));
    return report_print(program, settings);
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    int status = program_main(&command, argc, argv, &settings, foldtop);
    free(settings.callers.items);
    free(settings.callees.items);
    free(settings.annotated.items);
    free(settings.source_folders.items);
    return status;
}
