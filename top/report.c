#include "top/report.h"

#include <stdlib.h>

#include "lib/folded/load.h"
#include "lib/profile/pattern.h"
#include "top/annotate.h"
#include "top/rows.h"
#include "top/summary.h"
#include "top/waits.h"

enum { USUAL_ROWS = 30 };

struct report {
    struct program *program;
    struct settings *settings;
    struct profile profile;
    struct header header;
    struct sites sites;
    struct shares_style style;
    struct table table;
    struct table_column columns[ANNOTATION_COLUMNS];
    struct buffer listing; /* What follows the table. */
};

static int compare_functions(const void *left, const void *right, void *sort) {
    const struct function *a = left, *b = right;
    int by_self = weight_compare(b->self[AFTER], a->self[AFTER]),
        by_children = weight_compare(b->total[AFTER], a->total[AFTER]);
    int order = by_children && (!by_self || *(int *)sort == SORT_CHILDREN) ? by_children : by_self;
    return order ? order : function_compare(a, b);
}

/* How many of COUNT rows are printed. The summary says so if that is not all. */
static size_t limit_rows(struct report *report, size_t count) {
    static const char *const nouns[] = {"functions", "libraries", "files", "lines", "commands"};
    const struct settings *settings = report->settings;
    size_t rows = MIN(count, settings->limit                  ? settings->limit
                             : settings->format == TABLE_TEXT ? USUAL_ROWS
                                                              : count);
    if (rows < count)
        table_summarise(&report->table, "The top %zu of %zu %s; --limit shows more.", rows, count,
                        nouns[settings->by]);
    return rows;
}

static bool is_on_terminal(const struct report *report) {
    return report->program->output.terminal && report->settings->format == TABLE_TEXT;
}

static void set_columns(struct report *report, bool has_libraries) {
    static const char *const headings[] = {"Function", "Library", "File", "Line", "Command"};
    struct table_column *next = report->columns + SHARE_COLUMNS;
    shares_set_columns(report->columns, &report->style);
    if (has_libraries)
        *next++ = (struct table_column){"library", "Library", CELL_WORD};
    *next++ = (struct table_column){"space", "", CELL_SPACE};
    *next++ = (struct table_column){"name", headings[report->settings->by], CELL_NAME};
    report->table.column_count = (size_t)(next - report->columns);
}

static void add_rows(struct report *report, struct functions *functions) {
    bool has_libraries = report->settings->by == BY_FUNCTION && is_on_terminal(report);
    set_columns(report, has_libraries);
    size_t rows = limit_rows(report, functions->list.count);
    qsort_r(functions->list.items, functions->list.count, sizeof *functions->list.items,
            compare_functions, &report->settings->sort);
    for (const struct function *function = functions->list.items;
         function < functions->list.items + rows; function++) {
        struct span name = function->name, library = row_cut_library(&name);
        shares_add(&report->table, &report->style, function->self[AFTER], function->total[AFTER]);
        if (has_libraries)
            table_add_text(&report->table, library);
        table_add_text(&report->table, span_of(function_space_name(function->space)));
        table_add_text(&report->table, name);
    }
}

static struct error *tabulate(struct report *report) {
    const struct settings *settings = report->settings;
    enum function_role role = settings->callers.count   ? ROLE_CALLER
                              : settings->callees.count ? ROLE_CALLEE
                                                        : ROLE_ANY;
    const string_list *patterns = role == ROLE_CALLER ? &settings->callers : &settings->callees;
    if (settings->by == BY_COMM)
        TRY(rows_reduce_to_commands(&report->profile));
    bool *chosen;
    struct error *error = pattern_match(role == ROLE_CALLER ? "--callers" : "--callees", patterns,
                                        &report->profile.names, NULL, &chosen);
    struct functions functions;
    rows_sum(&functions, &report->profile, &report->sites, (enum row_kind)settings->by, role,
             chosen);
    if (role != ROLE_ANY)
        table_summarise(&report->table, "%s of the functions that match %s%s.",
                        role == ROLE_CALLER ? "Callers" : "Callees", patterns->items[0],
                        functions.list.count ? ", as shares of the whole" : ": none");
    add_rows(report, &functions);
    functions_deinit(&functions);
    free(chosen);
    return error;
}

static struct error *annotate(struct report *report) {
    const struct settings *settings = report->settings;
    function_parts parts = {0};
    struct sources sources = {.folders = &settings->source_folders,
                              .inputs = &report->program->files};
    struct error *error = line_sums_find(&parts, &report->profile, &report->sites,
                                         &settings->annotated, &report->program->messages);
    struct annotation annotation = {.parts = parts.items,
                                    .count = limit_rows(report, parts.count),
                                    .sources = &sources,
                                    .style = &report->style};
    if (settings->format == TABLE_TEXT)
        annotate_list(&annotation, &report->listing);
    else
        annotate_tabulate(&annotation, &report->table, report->columns);
    sources_deinit(&sources);
    line_sums_deinit(&parts);
    return error;
}

static enum row_kind needed_rows(const struct settings *settings) {
    return settings->annotated.count ? BY_LINE : (enum row_kind)settings->by;
}

/* Whether any option picks frames by their names. */
static bool picks_names(const struct report *report) {
    const struct filters *filters = report->program->filters;
    return filters->focus.count || filters->ignore.count || filters->hide.count ||
           filters->skip_after.count || filters->renames.count || report->settings->callers.count ||
           report->settings->callees.count;
}

static bool needs_only_libraries(const struct report *report) {
    return (report->settings->by == BY_DSO || report->settings->by == BY_COMM) &&
           !picks_names(report);
}

static struct error *load(struct report *report) {
    const struct settings *settings = report->settings;
    struct program *program = report->program;
    enum row_kind kind = needed_rows(settings);
    const char *needed[3] = {0}, **next = needed;
    if (kind == BY_FILE || kind == BY_LINE)
        *next++ = ASK_FOR_LINES;
    else if (needs_only_libraries(report))
        *next++ = ASK_FOR_ONLY_LIBRARIES;
    else if (kind == BY_DSO || (kind == BY_FUNCTION && is_on_terminal(report)))
        *next++ = ASK_FOR_LIBRARIES;
    *next = "--tag";
    struct folded_reader reader = {.profile = &report->profile,
                                   .header = &report->header,
                                   .diff = settings->no_diff ? DIFF_NEVER : DIFF_REFUSE,
                                   .parallelism = settings->parallelism};
    for (size_t i = 0; i < program->files.count; i++)
        TRY(load_profile(&reader, program->files.items[i],
                         (struct load_options){.needed = needed,
                                               .given = &program->fold_options,
                                               .messages = &program->messages}));
    return NULL;
}

static struct error *filter_and_place(struct report *report) {
    enum row_kind kind = needed_rows(report->settings);
    struct filters filters = *report->program->filters;
    /* Merging the frames of a function would lose the line that was running. */
    filters.recursion &= kind == BY_FUNCTION;
    /* A command is kept by its name's id, which shortening would change. */
    filters.shorten &= kind != BY_COMM;
    TRY(filters_rename(&filters, &report->profile, &report->program->messages));
    if (kind == BY_COMM)
        rows_keep_commands(&report->profile);
    TRY(filters_select(&filters, &report->profile, &report->program->messages));
    sites_take_facts(&report->sites, &report->profile);
    bool has_sites = kind != BY_FUNCTION || report->sites.facts.count;
    if (!report->profile.totals[AFTER])
        return error_create("no samples in the input; check the step that folded it");
    if (has_sites)
        sites_find(&report->sites, &report->profile);
    char *option = report->settings->annotated.count ? xasprintf("--annotate")
                                                     : xasprintf("--by %s", row_kind_name(kind));
    struct error *error = rows_check(kind, &report->sites, option);
    free(option);
    return error;
}

static struct error *write_report(struct report *report) {
    const struct settings *settings = report->settings;
    struct program *program = report->program;
    const struct header *header = &report->header;
    TRY(load(report));
    TRY(filter_and_place(report));
    TRY(messages_check_strict(&program->messages));
    bool is_for_people = settings->format == TABLE_TEXT || settings->format == TABLE_MARKDOWN;
    report->style = (struct shares_style){
        .whole = report->profile.totals[AFTER],
        .shows_amounts = settings->units ? is_for_people : is_on_terminal(report) && header->unit,
        .unit = header->unit};
    if (settings->units && !header->unit)
        messages_note(&program->messages, "the input does not say what it counts; give foldtop the "
                                          "recording, or fold with --header");
    report->table = (struct table){.columns = report->columns, .column_count = SHARE_COLUMNS};
    summary_add(&report->table, &report->profile, header, !needs_only_libraries(report));
    if (!needs_only_libraries(report))
        waits_summarise(&report->table, &report->profile, header);
    TRY(settings->annotated.count ? annotate(report) : tabulate(report));
    table_write(&report->table, (enum table_format)settings->format, &program->output.buffer,
                &program->messages);
    buffer_add(&program->output.buffer, buffer_span(&report->listing));
    return NULL;
}

struct error *report_print(struct program *program, struct settings *settings) {
    struct report report = {.program = program, .settings = settings};
    struct error *error = write_report(&report);
    buffer_deinit(&report.listing);
    table_deinit(&report.table);
    sites_deinit(&report.sites);
    header_deinit(&report.header);
    profile_deinit(&report.profile);
    return error;
}
