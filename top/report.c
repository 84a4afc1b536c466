#include "top/report.h"

#include <stdlib.h>

#include "lib/cli/sort_key.h"
#include "lib/explain/explain.h"
#include "lib/frames/pattern.h"
#include "top/annotate.h"
#include "top/instructions.h"
#include "top/rows.h"
#include "top/summary.h"
#include "top/waits.h"

enum { USUAL_ROWS = 30 };

struct report {
    struct program *program;
    struct settings *settings;
    struct profile profile;
    struct machine_code code;

    struct sites sites;
    struct shares_style style;
    struct table table;

    struct buffer listing; /* What follows the table. */
};

/* The main column decides, and the others break its ties. */
static int compare_functions(const void *left, const void *right, void *context) {
    const struct report *report = context;
    const struct function *a = left, *b = right;
    enum sort_key key = sort_key_of(report->settings->sort, SORT_SELF);
    for (size_t i = 0; i < report->profile.columns.count && key != SORT_NAME; i++) {
        int by_self = weight_compare(b->self[i], a->self[i]);
        int by_total = weight_compare(b->total[i], a->total[i]);
        if (by_self || by_total)
            return by_total && (!by_self || key == SORT_TOTAL) ? by_total : by_self;
    }
    return function_compare(a, b);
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

static void add_columns(struct report *report, bool has_libraries) {
    static const char *const headings[] = {"Function", "Library", "File", "Line", "Command"};
    const struct table_column columns[] = {{"library", "Library", CELL_WORD},
                                           {"space", "", CELL_SPACE},
                                           {"name", headings[report->settings->by], CELL_NAME}};
    shares_add_columns(&report->table, &report->style);
    table_add_columns(&report->table, columns + !has_libraries,
                      ARRAY_SIZE(columns) - !has_libraries);
}

static void add_rows(struct report *report, struct functions *functions) {
    bool has_libraries = report->settings->by == BY_FUNCTION && is_on_terminal(report);
    add_columns(report, has_libraries);
    size_t rows = limit_rows(report, functions->list.count);
    qsort_r(functions->list.items, functions->list.count, sizeof *functions->list.items,
            compare_functions, report);
    for (const struct function *function = functions->list.items;
         function < functions->list.items + rows; function++) {
        struct span name = function->name, library = row_cut_library(&name);
        shares_add(&report->table, &report->style, function->self, function->total);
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
    struct error *error =
        pattern_match(role == ROLE_CALLER ? "--callers" : "--callees", patterns,
                      &report->profile.frames, &report->program->messages, &chosen);
    struct functions functions;
    rows_sum(&functions, &report->profile, &report->sites, (enum row_kind)settings->by,
             (struct function_choice){.role = role, .chosen = chosen});
    if (role != ROLE_ANY)
        table_summarise(&report->table, "%s of the functions that match %s%s.",
                        role == ROLE_CALLER ? "Callers" : "Callees", patterns->items[0],
                        functions.list.count ? ", as shares of the whole" : ": none");
    add_rows(report, &functions);
    functions_deinit(&functions);
    free(chosen);
    return error;
}

static struct error *list_instructions(struct report *report) {
    const struct settings *settings = report->settings;
    code_parts parts = {0};
    struct sources sources = {.folders = &settings->source_folders,
                              .inputs = &report->program->files};
    struct error *error =
        code_parts_find(&parts, &report->profile, &settings->annotated, &report->program->messages);
    if (!error)
        error = instructions_report(&(struct instruction_report){
            .code = &report->code,
            .profile = &report->profile,
            .parts = parts.items,
            .count = limit_rows(report, parts.count),
            .sources = &sources,
            .style = &report->style,
            .table = &report->table,
            .text = settings->format == TABLE_TEXT ? &report->listing : NULL});
    sources_deinit(&sources);
    free(parts.items);
    return error;
}

static struct error *annotate(struct report *report) {
    const struct settings *settings = report->settings;
    if (settings->shows_instructions)
        return list_instructions(report);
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
        annotate_tabulate(&annotation, &report->table);
    sources_deinit(&sources);
    line_sums_deinit(&parts);
    return error;
}

static void explain(struct report *report) {
    struct program *program = report->program;
    struct buffer input_words = {0};
    struct explanation explanation;
    program_add_input_words(program, &input_words);
    explanation_init(&explanation, &report->profile,
                     (struct explain_options){&program->messages, buffer_string(&input_words)});
    finding_list shown = explanation.findings;
    shown.count = report->settings->limit ? MIN(report->settings->limit, shown.count) : shown.count;
    summary_add_totals(&report->table, &report->profile);
    findings_write(&shown, &report->table, (enum table_format)report->settings->format,
                   &program->output.buffer, &program->messages);
    explanation_deinit(&explanation);
    buffer_deinit(&input_words);
}

static enum row_kind needed_rows(const struct settings *settings) {
    return settings->annotated.count ? BY_LINE : (enum row_kind)settings->by;
}

/* Whether any option picks frames by their names. */
static bool picks_names(const struct report *report) {
    const struct filters *filters = &report->settings->load.filters;
    return filters->focus.count || filters->ignore.count || filters->hide.count ||
           filters->skip_after.count || filters->renames.count || report->settings->callers.count ||
           report->settings->callees.count;
}

static bool needs_only_libraries(const struct report *report) {
    return (report->settings->by == BY_DSO || report->settings->by == BY_COMM) &&
           !picks_names(report);
}

static bool needs_sites(const struct report *report) {
    return needed_rows(report->settings) != BY_FUNCTION || is_on_terminal(report);
}

static struct error *load(struct report *report) {
    struct load_options options = report->settings->load;
    enum row_kind kind = needed_rows(report->settings);
    options.inputs = INPUTS_SUMMED;
    /* Any order will do, and folded text is in this one already. */
    options.order = ORDER_AS_TEXT;
    options.naming.tag = true;
    options.code = report->settings->shows_instructions ? &report->code : NULL;
    if (!picks_names(report) && !options.filters.shorten && !options.filters.stable_names)
        report->code.units.patterns = &report->settings->annotated;
    options.one_value_for = report->settings->annotated.count ? "--annotate"
                            : report->settings->explain       ? "--explain"
                                                              : NULL;
    options.facts = kind == BY_FILE || kind == BY_LINE || report->settings->explain
                        ? FACTS_WITH_LINES
                    : needs_only_libraries(report) ? FACTS_ONLY_LIBRARIES
                    : needs_sites(report)          ? FACTS_WITH_LIBRARIES
                                                   : FACTS_AS_SHOWN;
    return profile_load(&report->profile, &options, &report->program->files,
                        &report->program->messages);
}

static struct error *filter_and_find_sites(struct report *report) {
    enum row_kind kind = needed_rows(report->settings);
    struct filters filters = report->settings->load.filters;
    /* Merging the frames of a function would lose the line that was running. */
    filters.recursion &= kind == BY_FUNCTION;
    filters.shorten &= kind != BY_COMM;
    filters.spares_root = kind == BY_COMM;
    TRY(filters_apply(&filters, &report->profile, &report->program->messages));
    bool has_weight = false;
    for (size_t i = 0; i < report->profile.columns.count; i++)
        has_weight |= profile_total(&report->profile, i) != 0;
    if (!has_weight)
        return error_create("no samples in the input; check the step that folded it");
    if (report->settings->shows_instructions)
        return NULL;
    if (needs_sites(report))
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
    TRY(load(report));
    TRY(filter_and_find_sites(report));
    const struct measure *measure = profile_measure(&report->profile, MAIN_COLUMN);
    TRY(messages_check_strict(&program->messages));
    if (settings->explain) {
        explain(report);
        return NULL;
    }
    bool is_for_people = settings->format == TABLE_TEXT || settings->format == TABLE_MARKDOWN;
    report->style = (struct shares_style){
        .profile = &report->profile,
        .shows_amounts = settings->units ? is_for_people : is_on_terminal(report) && measure->unit};
    if (settings->units && !measure->unit)
        messages_note(&program->messages, "the input does not say what it counts; give foldtop the "
                                          "recording, or fold with --header");

    summary_add(&report->table, &report->profile, !needs_only_libraries(report));
    if (!needs_only_libraries(report))
        waits_summarise(&report->table, &report->profile);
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

    machine_code_deinit(&report.code);
    profile_deinit(&report.profile);
    return error;
}
