#include <stdlib.h>

#include "collapse/load/loading_main.h"
#include "lib/cli/sort_key.h"
#include "lib/frames/pattern.h"
#include "lib/report/table.h"
#include "lib/source/source.h"
#include "top/report.h"
#include "top/rows.h"

static const char *sort_name(size_t position) {
    return sort_word(position, SORT_SELF);
}

#define AT(member) .offset = offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"explain", OPTION_FLAG, AT(explain), .help = "say what stands out, and what to look at next",
     .heading = "Findings"},
    {"by", OPTION_CHOICE, AT(by), "ROW", "sum by function, dso, file, line or comm",
     .choice = row_kind_name, .heading = "The table"},
    {"sort", OPTION_CHOICE, AT(sort), "KEY", "order by self, total or name", .choice = sort_name},
    {"limit", OPTION_COUNT, AT(limit), "N", "print N rows (30 in text, else all)"},
    {"callers", OPTION_TEXTS, AT(callers), "REGEX", "list what calls the matching functions"},
    {"callees", OPTION_TEXTS, AT(callees), "REGEX", "list what the matching functions call"},
    {"annotate", OPTION_TEXTS, AT(annotated), "REGEX",
     "print the matching functions' source, with shares"},
    {"asm", OPTION_FLAG, AT(shows_instructions), .help = "with --annotate, print the instructions"},
    {"source", OPTION_TEXTS, AT(source_folders), "DIR", "look for source files in DIR"},
    {"units", OPTION_FLAG, AT(units), .help = "add ms or MiB to the rows, as on a terminal"},
    {"to", OPTION_CHOICE, AT(format), "FORMAT", "text, tsv, json or markdown",
     .choice = table_format_name},

};

static const struct command command = {
    .name = "foldtop",
    .usage = "[OPTION]... [FILE]...",
    .summary = "Print each function's own and inclusive share of a profile.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
    .examples = {"foldtop --explain perf.data",
                 "foldtop --callers '^malloc$' --time +2,+3 perf.data"},
    .shared = &load_option_table,
};

static struct error *check_roots(const struct load_options *load) {
    static const char problem[] = "--by comm needs each stack to start with its command";
    const string_list *labels = &load->selection.labels;
    /* A label with no value becomes a root frame. */
    for (size_t i = 0; i < labels->count; i++)
        if (!strchr(labels->items[i], '='))
            return error_create("%s; leave out --label=%s", problem, labels->items[i]);
    return load->naming.no_comm ? error_create("%s; leave out --no-comm", problem) : NULL;
}

static struct error *check_settings(const struct settings *settings) {
    bool follows_calls = settings->callers.count || settings->callees.count;
    if (settings->callers.count && settings->callees.count)
        return error_create("give --callers or --callees, not both");
    if (settings->annotated.count && (follows_calls || settings->by != BY_FUNCTION))
        return error_create("--annotate chooses the rows; leave out --by, --callers and --callees");
    if (settings->shows_instructions && !settings->annotated.count)
        return error_create("--asm is for --annotate; give that too");
    if (settings->explain && (follows_calls || settings->annotated.count ||
                              settings->by != BY_FUNCTION || settings->sort != SORT_UNSET))
        return error_create("--explain prints no table; leave out --by, --sort, --callers, "
                            "--callees and --annotate");
    if (settings->by == BY_COMM && follows_calls)
        return error_create("a command has no callers or callees; use --focus with --by comm");
    if (settings->by == BY_COMM)
        TRY(check_roots(&settings->load));
    if (settings->source_folders.count && !settings->annotated.count)
        return error_create("--source is for --annotate; give that too");
    TRY(sources_check_folders(&settings->source_folders));
    return pattern_check("--annotate", &settings->annotated);
}

static struct error *foldtop(struct program *program, void *settings) {
    TRY(check_settings(settings));
    TRY(program_default_input(program));
    return report_print(program, settings);
}

int main(int argc, char **argv) {
    struct settings settings = {.load = LOAD_DEFAULTS, .sort = SORT_UNSET};
    int status = loading_main(&command, argc, argv, &settings, foldtop);
    free(settings.callers.items);
    free(settings.callees.items);
    free(settings.annotated.items);
    free(settings.source_folders.items);
    return status;
}
