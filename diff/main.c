#include "diff/guards.h"
#include "diff/normalise.h"
#include "diff/report.h"
#include "lib/cli/program.h"
#include "lib/folded/folded_write.h"
#include "lib/folded/load.h"

struct settings {
    bool normalize;
    bool strip_hex;
    bool no_diff;
    bool report;
    bool growth;
    const char *fail_over;
    const char *fail_total;
    struct report_options table;
    struct parallelism parallelism;
};

#define AT(member) .offset = offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"normalize", OPTION_FLAG, AT(normalize), .help = "scale BEFORE to AFTER's total",
     .letter = 'n', .heading = "Comparing"},
    {"strip-hex", OPTION_FLAG, AT(strip_hex), .help = "replace addresses with 0x...",
     .letter = 's'},
    {"report", OPTION_FLAG, AT(report), .help = "list the functions that changed most"},
    {"fail-total", OPTION_TEXT, AT(fail_total), "PERCENT",
     "exit 1 if the total grew by more, and say why"},
    {"fail-over", OPTION_TEXT, AT(fail_over), "POINTS", "exit 1 if a self share grew by more"},
    {"sort", OPTION_CHOICE, AT(table.order), "ORDER",
     "report true units by self, children or culprit", .choice = row_order_name},
    {"to", OPTION_CHOICE, AT(table.format), "FORMAT", "report as text, tsv, json or markdown",
     .choice = table_format_name},
    {"limit", OPTION_COUNT, AT(table.limit), "N", "report N rows (30 in text and Markdown)"},
    {"growth", OPTION_FLAG, AT(growth), .help = "print what grew, as plain folded text"},
    {"no-diff", OPTION_FLAG, AT(no_diff), .help = "frames may all end in a number"},
    {"workers", OPTION_COUNT, AT(parallelism.workers), "N", "use N threads (default: all CPUs)"},
};

static const struct command command = {
    .name = "difffold",
    .usage = "[OPTION]... BEFORE AFTER",
    .summary = "Join two profiles into lines of `stack before after`, for flame.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
    .examples = {"difffold -n before.data after.data | flame > diff.svg",
                 "difffold --fail-total 10 --stable-names before.folded after.folded"},
    .reads_profiles = true,
};

static bool is_check(const struct settings *settings) {
    return settings->fail_over || settings->fail_total;
}

static struct error *read_side(struct comparison *comparison, enum column column, const char *path,
                               const struct settings *settings, struct program *program) {
    struct messages *messages = &program->messages;
    struct folded_reader reader = {
        .profile = &comparison->profile,
        .header = &comparison->headers[column],
        .diff = settings->no_diff ? DIFF_NEVER : DIFF_REFUSE,
        .column = column,
        .parallelism = settings->parallelism,
    };
    /* A busy machine loses a few samples in most recordings, and that must not fail a check. */
    const char *fold_options[] = {settings->report ? "--tag" : NULL,
                                  is_check(settings) ? "--allow-lost" : NULL, NULL};
    TRY(load_profile(&reader, path,
                     (struct load_options){.needed = fold_options,
                                           .given = &program->fold_options,
                                           .messages = messages}));
    comparison->paths[column] = path;
    comparison->read_totals[column] = comparison->profile.totals[column];
    if (settings->table.order != ORDER_SHARES)
        comparison->divisors[column] = profile_divisor(&comparison->profile, column);
    if (!comparison->read_totals[column])
        messages_warn(messages, "%s: no samples; check the step that made it", path);
    return NULL;
}

static bool keep_growth(struct stack *stack, void *context) {
    weight_t *shrank = context, *weights = stack->weights;
    if (weights[AFTER] <= weights[BEFORE]) {
        *shrank += weights[BEFORE] - weights[AFTER];
        return false;
    }
    weights[AFTER] -= weights[BEFORE];
    return true;
}

static void reduce_to_growth(struct comparison *comparison, struct messages *messages) {
    weight_t shrank = 0;
    struct buffer amount = {0};
    profile_edit(&comparison->profile, keep_growth, &shrank);
    header_format_amount(&comparison->common, shrank, &amount);
    if (shrank)
        messages_note(messages, "other stacks shrank by %s in all; swap the files to see them",
                      buffer_string(&amount));
    buffer_deinit(&amount);
}

static struct error *join_headers(struct comparison *comparison) {
    const struct header *before = &comparison->headers[BEFORE],
                        *after = &comparison->headers[AFTER];
    if (before->event && after->event) {
        header_add_event(&comparison->common, span_of(before->event));
        header_add_event(&comparison->common, span_of(after->event));
    }
    if (!before->unit || !after->unit)
        return NULL;
    TRY(header_add_unit(&comparison->common, span_of(before->unit)));
    return header_add_unit(&comparison->common, span_of(after->unit));
}

static void note_little_overlap(const struct profile *profile, bool has_stable_names,
                                struct messages *messages) {
    weight_t alone = 0;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const weight_t *weights = profile->stacks.items[i].weights;
        if (!weights[BEFORE] || !weights[AFTER])
            alone += weights[BEFORE] + weights[AFTER];
    }
    weight_t total = profile->totals[BEFORE] + profile->totals[AFTER];
    if (profile->totals[BEFORE] && profile->totals[AFTER] && alone > total / 2)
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
    if (settings->fail_total)
        TRY(guard_units(comparison));
    TRY(filters_rename(program->filters, profile, messages));
    if (is_check(settings))
        TRY(guard_focus(comparison, &program->filters->focus));
    TRY(filters_select(program->filters, profile, messages));
    if (is_check(settings) && profile->totals[BEFORE] && !profile->totals[AFTER])
        return error_create("the filters leave nothing of %s, so the check guards nothing; check "
                            "--focus and --ignore",
                            comparison->paths[AFTER]);
    return messages_check_strict(messages);
}

static struct error *compare(struct comparison *comparison, struct program *program,
                             const struct settings *settings) {
    struct profile *profile = &comparison->profile;
    TRY(read_side(comparison, BEFORE, program->files.items[0], settings, program));
    TRY(read_side(comparison, AFTER, program->files.items[1], settings, program));
    TRY(join_headers(comparison));
    TRY(filter(comparison, program, settings));
    if (settings->strip_hex)
        normalise_addresses(profile);
    if (settings->report) {
        normalise_tags(profile);
        if (settings->fail_total && !program->filters->stable_names)
            note_little_overlap(profile, false, &program->messages);
        program->status =
            report_write(comparison, &settings->table, &program->output.buffer, &program->messages);
        return NULL;
    }
    if (settings->normalize)
        normalise_totals(profile);
    if (settings->growth)
        reduce_to_growth(comparison, &program->messages);
    else
        note_little_overlap(profile, program->filters->stable_names, &program->messages);
    if (comparison->common.event || comparison->common.unit)
        header_format(&comparison->common, &program->output.buffer);
    return folded_write(profile, !settings->growth, &program->output,
                        settings->parallelism.workers);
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
    table->is_focused = program->filters->focus.count > 0;
    if (settings->fail_total && table->order == ORDER_SHARES)
        table->order = ORDER_CULPRIT;
    if (settings->normalize && table->order != ORDER_SHARES)
        return error_create(
            "--fail-total and --sort compare true amounts, which -n would hide; leave it out");
    settings->report |= is_check(settings) || table->order != ORDER_SHARES;
    program->messages.strict |= is_check(settings);
    if (settings->report && settings->growth)
        return error_create("--growth prints folded text, so it cannot be given with a report");
    if (!settings->report && (table->format || table->limit))
        return error_create("--to and --limit are for a report; add --report");
    return NULL;
}

static struct error *difffold(struct program *program, void *context) {
    struct settings *settings = context;
    TRY(resolve(settings, program));
    program->writes_folded_text = !settings->report;
    const string_list *files = &program->files;
    if (files->count != 2)
        return error_create("needs two files, BEFORE and AFTER; see difffold --help");
    if (strcmp(files->items[0], "-") == 0 && strcmp(files->items[1], "-") == 0)
        return error_create("only one of BEFORE and AFTER can be standard input");
    struct comparison comparison = {0};
    struct error *error = compare(&comparison, program, settings);
    profile_deinit(&comparison.profile);
    header_deinit(&comparison.headers[BEFORE]);
    header_deinit(&comparison.headers[AFTER]);
    header_deinit(&comparison.common);
    return error;
}

int main(int argc, char **argv) {
    struct settings settings = {.table.order = ORDER_SHARES};
    return program_main(&command, argc, argv, &settings, difffold);
}
