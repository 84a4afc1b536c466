#include <stdlib.h>

#include "lib/cli/program.h"
#include "lib/folded/load.h"
#include "lib/profile/functions.h"
#include "lib/profile/pattern.h"
#include "top/summary.h"
#include "top/waits.h"

enum { USUAL_ROWS = 30 };
enum sort { SORT_SELF, SORT_CHILDREN };

struct settings {
    int sort;
    int format;
    unsigned limit;
    string_list callers;
    string_list callees;
    bool no_diff;
    struct parallelism parallelism;
};

static const char *sort_name(size_t sort) {
    return (const char *[]){"self", "children", NULL}[sort];
}

#define AT(member) .offset = offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"sort", OPTION_CHOICE, AT(sort), "KEY", "order by self or children", .choice = sort_name,
     .heading = "The table"},
    {"limit", OPTION_COUNT, AT(limit), "N", "print N rows (30 in text, else all)"},
    {"callers", OPTION_TEXTS, AT(callers), "REGEX", "list what calls the matching functions"},
    {"callees", OPTION_TEXTS, AT(callees), "REGEX", "list what the matching functions call"},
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

static const struct table_column columns[] = {
    {"self_percent", "Self", CELL_PERCENT},
    {"children_percent", "Children", CELL_PERCENT},
    {"self", NULL, CELL_NUMBER},
    {"children", NULL, CELL_NUMBER},
    {"space", "", CELL_SPACE},
    {"name", "Function", CELL_NAME},
};

static int compare_functions(const void *left, const void *right, void *sort) {
    const struct function *a = left, *b = right;
    int by_self = weight_compare(b->self[AFTER], a->self[AFTER]),
        by_children = weight_compare(b->total[AFTER], a->total[AFTER]);
    int order = by_children && (!by_self || *(int *)sort == SORT_CHILDREN) ? by_children : by_self;
    return order ? order : function_compare(a, b);
}

static void add_rows(struct table *table, struct functions *functions, weight_t total,
                     struct settings *settings) {
    size_t count = functions->list.count;
    size_t rows = MIN(count, settings->limit                  ? settings->limit
                             : settings->format == TABLE_TEXT ? USUAL_ROWS
                                                              : count);
    qsort_r(functions->list.items, count, sizeof *functions->list.items, compare_functions,
            &settings->sort);
    for (const struct function *function = functions->list.items;
         function < functions->list.items + rows; function++) {
        table_add_percent(table, weight_percent(function->self[AFTER], total));
        table_add_percent(table, weight_percent(function->total[AFTER], total));
        table_add_weight(table, function->self[AFTER]);
        table_add_weight(table, function->total[AFTER]);
        table_add_text(table, span_of(function_space_name(function->space)));
        table_add_text(table, function->name);
    }
    if (rows < count)
        table_summarise(table, "The top %zu of %zu functions; --limit shows more.", rows, count);
}

static struct error *tabulate(struct table *table, const struct profile *profile,
                              struct settings *settings) {
    enum function_role role = settings->callers.count   ? ROLE_CALLER
                              : settings->callees.count ? ROLE_CALLEE
                                                        : ROLE_ANY;
    const string_list *patterns = role == ROLE_CALLER ? &settings->callers : &settings->callees;
    bool *chosen;
    struct error *error = pattern_match(role == ROLE_CALLER ? "--callers" : "--callees", patterns,
                                        &profile->names, NULL, &chosen);
    struct functions functions;
    functions_init(&functions, profile, role, chosen);
    if (role != ROLE_ANY)
        table_summarise(table, "%s of the functions that match %s%s.",
                        role == ROLE_CALLER ? "Callers" : "Callees", patterns->items[0],
                        functions.list.count ? ", as shares of the whole" : ": none");
    add_rows(table, &functions, profile->totals[AFTER], settings);
    functions_deinit(&functions);
    free(chosen);
    return error;
}

static struct error *report(struct program *program, struct settings *settings,
                            struct folded_reader *reader, struct table *table) {
    for (size_t i = 0; i < program->files.count; i++)
        TRY(load_profile(reader, program->files.items[i],
                         (struct load_options){.needed = (const char *[]){"--tag", NULL},
                                               .given = &program->fold_options,
                                               .messages = &program->messages}));
    TRY(filters_apply(program->filters, reader->profile, &program->messages));
    if (!reader->profile->totals[AFTER])
        return error_create("no samples in the input; check the step that folded it");
    TRY(messages_check_strict(&program->messages));
    summary_add(table, reader->profile, reader->header);
    waits_summarise(table, reader->profile, reader->header);
    TRY(tabulate(table, reader->profile, settings));
    table_write(table, (enum table_format)settings->format, &program->output.buffer,
                &program->messages);
    return NULL;
}

static struct error *foldtop(struct program *program, void *context) {
    struct settings *settings = context;
    if (settings->callers.count && settings->callees.count)
        return error_create("give --callers or --callees, not both");
    TRY(program_default_input(program));
    struct profile profile = {0};
    struct header header = {0};
    struct table table = {.columns = columns, .column_count = ARRAY_SIZE(columns)};
    struct folded_reader reader = {.profile = &profile,
                                   .header = &header,
                                   .diff = settings->no_diff ? DIFF_NEVER : DIFF_REFUSE,
                                   .parallelism = settings->parallelism};
    struct error *error = report(program, settings, &reader, &table);
    table_deinit(&table);
    header_deinit(&header);
    profile_deinit(&profile);
    return error;
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    int status = program_main(&command, argc, argv, &settings, foldtop);
    free(settings.callers.items);
    free(settings.callees.items);
    return status;
}
