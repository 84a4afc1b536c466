#include <stdlib.h>

#include "collapse/load/loading_main.h"
#include "diff/guards.h"
#include "diff/normalise.h"
#include "diff/pairing.h"
#include "diff/report.h"
#include "diff/runs/folders.h"
#include "lib/cli/program.h"
#include "lib/folded/folded_write.h"
#include "lib/profile/edit.h"

struct settings {
    struct load_options load;
    int sort;
    bool normalize;
    bool strip_hex;

    bool report;
    bool growth;
    const char *fail_over;
    const char *fail_total;
    struct report_options table;
};

static const char *sort_name(size_t position) {
    return sort_word(position, SORT_CULPRIT);
}

#define AT(member) .offset = offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"normalize", OPTION_FLAG, AT(normalize), .help = "scale BEFORE to AFTER's total",
     .letter = 'n', .heading = "Comparing"},
    {"strip-hex", OPTION_FLAG, AT(strip_hex), .help = "replace addresses with 0x...",
     .letter = 's'},
    {"report", OPTION_FLAG, AT(report), .help = "list the functions that changed most"},
    {"explain", OPTION_FLAG, AT(table.explains), .help = "say what changed, in a few findings"},
    {"fail-total", OPTION_TEXT, AT(fail_total), "PERCENT",
     "exit 1 if the total grew by more, and say why"},
    {"fail-over", OPTION_TEXT, AT(fail_over), "POINTS", "exit 1 if a self share grew by more"},
    {"sort", OPTION_CHOICE, AT(sort), "KEY", "report true units by self, total, name or culprit",
     .choice = sort_name},
    {"to", OPTION_CHOICE, AT(table.format), "FORMAT", "report as text, tsv, json or markdown",
     .choice = table_format_name},
    {"limit", OPTION_COUNT, AT(table.limit), "N", "report N rows (30 in text and Markdown)"},
    {"growth", OPTION_FLAG, AT(growth), .help = "print what grew, as plain folded text"},

};

static const struct command command = {
    .name = "difffold",
    .usage = "[OPTION]... BEFORE AFTER",
    .summary = "Join two profiles, or two folders of runs, into lines of `stack before after`.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
    .examples = {"difffold -n before.data after.data | flame > diff.svg",
                 "difffold --fail-total 5 --explain before/ after/"},
    .shared = &load_option_table,
};

static bool is_check(const struct settings *settings) {
    return settings->fail_over || settings->fail_total;
}

/* Whether kernel frames get a tag that no option asks for, so that a graph's table can mark them.
 */
static bool marks_kernel(const struct settings *settings) {
    const struct naming_options *naming = &settings->load.naming;
    return !(settings->report || settings->growth || naming->kernel || naming->all || naming->tag);
}

static struct error *load(struct comparison *comparison, const struct settings *settings,
                          struct program *program) {
    struct profile *profile = &comparison->profile;
    struct load_options load = settings->load;
    load.inputs = INPUTS_COMPARED;
    load.inputs_before = comparison->run_counts[BEFORE];
    load.keeps_inputs =
        settings->table.explains || (comparison_has_several_runs(comparison) && !settings->growth);
    load.order = ORDER_AS_TEXT;
    load.one_value_for = "each side of a comparison";
    load.naming.tag |= settings->report;
    load.naming.kernel |= marks_kernel(settings);
    /* A busy machine loses a few samples in most recordings, and that must not fail a check. */
    load.trace.allow_lost |= is_check(settings);
    program->messages.notes_once = comparison_has_several_runs(comparison);
    TRY(profile_load(profile, &load, &comparison->run_paths, &program->messages));
    program->messages.notes_once = false;
    for (enum side side = SIDES; side--;) {
        comparison->paths[side] = program->files.items[side == AFTER];
        comparison->read_totals[side] = profile_total(profile, side);
        if (settings->table.order != SORT_UNSET || load.keeps_inputs)
            comparison->divisors[side] = profile_divisor(profile, side);
        if (!comparison->read_totals[side])
            messages_warn(&program->messages, "%s: no samples; check the step that made it",
                          comparison->paths[side]);
    }
    return NULL;
}

static bool has_grown(struct stack *stack, void *context) {
    return profile_weight(context, AFTER, stack->id) > 0;
}

/* Leaves a plain profile of the stacks that grew, each with its growth. */
static void reduce_to_growth(struct comparison *comparison, struct messages *messages) {
    struct profile *profile = &comparison->profile;
    weight_t shrank = 0;
    for (size_t id = 0; id < profile->stacks.count; id++) {
        weight_t *growth = &profile->columns.items[AFTER].values.items[id].weight;
        *growth -= profile_weight(profile, BEFORE, id);
        shrank -= MIN(*growth, 0);
    }
    profile_edit(profile, has_grown, profile);
    profile->is_differential = false;
    struct buffer amount = {0};
    measure_format_amount(&comparison->common, shrank, &amount);
    if (shrank)
        messages_note(messages, "other stacks shrank by %s in all; swap the files to see them",
                      buffer_string(&amount));
    buffer_deinit(&amount);
}

static struct error *find_common_measure(struct comparison *comparison) {
    const struct measure *before = profile_measure(&comparison->profile, BEFORE),
                         *after = profile_measure(&comparison->profile, AFTER);
    if (before->event && after->event) {
        measure_add_event(&comparison->common, span_of(before->event));
        measure_add_event(&comparison->common, span_of(after->event));
    }
    moment_add(&comparison->common.moment, &before->moment);
    moment_add(&comparison->common.moment, &after->moment);
    if (!before->unit || !after->unit)
        return NULL;
    TRY(measure_add_unit(&comparison->common, span_of(before->unit)));
    return measure_add_unit(&comparison->common, span_of(after->unit));
}

static void note_little_overlap(const struct profile *profile, bool has_stable_names,
                                struct messages *messages) {
    weight_t alone = 0;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        weight_t before = profile_weight(profile, BEFORE, i),
                 after = profile_weight(profile, AFTER, i);
        alone += before && after ? 0 : before + after;
    }
    weight_t total = profile_total(profile, BEFORE) + profile_total(profile, AFTER);
    if (profile_total(profile, BEFORE) && profile_total(profile, AFTER) && alone > total / 2)
        messages_note(messages, "%.0f%% of the weight is on stacks that only one side has; %s",
                      weight_percent(alone, total),
                      has_stable_names ? "if names still differ, try --rename or --no-comm"
                                       : "if addresses, line numbers or thread names differ, try "
                                         "--stable-names or --no-comm");
}

static struct error *filter(struct comparison *comparison, struct program *program,
                            const struct settings *settings) {
    struct profile *profile = &comparison->profile;
    struct messages *messages = &program->messages;
    if (is_check(settings)) {
        guard_against_cuts(comparison, messages);
        TRY(messages_check_strict(messages));
    }
    if (settings->fail_total || settings->table.explains ||
        (settings->report && comparison_has_several_runs(comparison)))
        TRY(guard_units(comparison));
    TRY(filters_rename(&settings->load.filters, profile, messages));
    if (is_check(settings))
        TRY(guard_focus(comparison, &settings->load.filters.focus));
    TRY(filters_select(&settings->load.filters, profile, messages));
    if (is_check(settings) && profile_total(profile, BEFORE) && !profile_total(profile, AFTER))
        return error_create("the filters leave nothing of %s, so the check guards nothing; check "
                            "--focus and --ignore",
                            comparison->paths[AFTER]);
    return messages_check_strict(messages);
}

static struct error *compare(struct comparison *comparison, struct program *program,
                             const struct settings *settings) {
    struct profile *profile = &comparison->profile;
    TRY(load(comparison, settings, program));
    TRY(find_common_measure(comparison));
    if (marks_kernel(settings))
        normalise_kernel_tags(profile);
    TRY(filter(comparison, program, settings));
    if (settings->strip_hex)
        normalise_addresses(profile);
    if (settings->report)
        normalise_tags(profile);
    for (enum side side = SIDES; side--;)
        if (comparison->run_counts[side] > 1)
            normalise_to_mean(profile, side, comparison->run_counts[side]);
    if (settings->report) {
        if (settings->fail_total && !settings->load.filters.stable_names)
            note_little_overlap(profile, false, &program->messages);
        program->status =
            report_write(comparison, &settings->table, &program->output.buffer, &program->messages);
        return NULL;
    }
    bool has_header = comparison->common.event || comparison->common.unit;
    struct header header = {.measure = comparison->common, .origin.inputs = 1};
    if (has_header && !settings->growth)
        header.origin.pairing = pairing_of(comparison, settings->normalize);
    /* With its runs, a profile would be written as a line for each. */
    runs_deinit(&profile->runs);
    if (settings->normalize)
        normalise_totals(profile);
    if (settings->growth)
        reduce_to_growth(comparison, &program->messages);
    else
        note_little_overlap(profile, settings->load.filters.stable_names, &program->messages);
    if (has_header)
        header_format(&header, &program->output.buffer);
    return folded_write(profile, &program->output);
}

/* TEXT may be NULL. USAGE says what the option takes. */
static struct error *parse_threshold(struct threshold *threshold, const char *text,
                                     const char *usage) {
    weight_t value = 0;
    if (text && !weight_parse(span_of(text), &value))
        return error_create("%s; not '%s'", usage, text);
    *threshold = (struct threshold){.is_set = text != NULL, .value = weight_to_double(value)};
    return NULL;
}

static struct error *resolve(struct settings *settings, struct program *program) {
    struct report_options *table = &settings->table;
    TRY(parse_threshold(&table->self_share, settings->fail_over,
                        "--fail-over takes percentage points, such as 2 or 0.5"));
    TRY(parse_threshold(&table->total, settings->fail_total,
                        "--fail-total takes a percentage without its sign, such as 5 or 0.5"));
    table->on_terminal = program->output.terminal && !settings->fail_over;
    table->is_focused = settings->load.filters.focus.count > 0;
    table->order = sort_key_of(settings->sort, settings->fail_total ? SORT_CULPRIT : SORT_UNSET);
    if (settings->normalize && (table->order != SORT_UNSET || table->explains))
        return error_create("--fail-total, --explain and --sort compare true amounts, which -n "
                            "would hide; leave it out");
    if (table->explains && settings->sort != SORT_UNSET)
        return error_create("--explain prints no table; leave out --sort");
    settings->report |= is_check(settings) || table->order != SORT_UNSET || table->explains;
    program->messages.strict |= is_check(settings);
    if (settings->report && settings->growth)
        return error_create("--growth prints folded text, so it cannot be given with a report");
    if (!settings->report && (table->format || table->limit))
        return error_create("--to and --limit are for a report; add --report");
    return NULL;
}

static struct error *list_runs(struct comparison *comparison, struct arena *paths,
                               struct program *program) {
    for (enum side side = SIDES; side--;) {
        size_t earlier = comparison->run_paths.count;
        TRY(folder_list_runs(&comparison->run_paths, program->files.items[side == AFTER], paths,
                             &program->messages));
        comparison->run_counts[side] = comparison->run_paths.count - earlier;
    }
    return NULL;
}

static struct error *list_events(const struct load_options *load, struct program *program) {
    TRY(program_default_input(program));
    string_list runs = {0};
    struct arena paths = {0};
    struct error *error = NULL;
    for (size_t i = 0; i < program->files.count && !error; i++)
        error = folder_list_runs(&runs, program->files.items[i], &paths, &program->messages);
    if (!error)
        error = profile_list(&program->output.buffer, load, &runs, &program->messages);
    arena_deinit(&paths);
    free(runs.items);
    return error;
}

static struct error *difffold(struct program *program, void *context) {
    struct settings *settings = context;
    if (settings->load.selection.only_totals)
        return list_events(&settings->load, program);
    TRY(resolve(settings, program));
    /* Only a plain differential has the counts of both inputs. */
    program->keeps = settings->report || settings->growth || settings->normalize ? 0 : HOLDS_STACKS;
    const string_list *files = &program->files;
    if (files->count != 2)
        return error_create("needs two files or folders, BEFORE and AFTER; see difffold --help");
    if (strcmp(files->items[0], "-") == 0 && strcmp(files->items[1], "-") == 0)
        return error_create("only one of BEFORE and AFTER can be standard input");
    struct comparison comparison = {0};
    struct arena paths = {0};
    struct buffer input_words = {0};
    buffer_add_string(&input_words, settings->strip_hex ? " -s" : "");
    program_add_input_words(program, &input_words);
    settings->table.input_words = buffer_string(&input_words);
    struct error *error = list_runs(&comparison, &paths, program);
    /* A mean does not keep its runs. */
    program->keeps = comparison_has_several_runs(&comparison) ? 0 : program->keeps;
    if (!error)
        error = compare(&comparison, program, settings);
    buffer_deinit(&input_words);
    arena_deinit(&paths);
    free(comparison.run_paths.items);
    profile_deinit(&comparison.profile);

    measure_deinit(&comparison.common);
    return error;
}

int main(int argc, char **argv) {
    struct settings settings = {.load = LOAD_DEFAULTS, .sort = SORT_UNSET};
    settings.load.lists_itself = true;
    return loading_main(&command, argc, argv, &settings, difffold);
}
