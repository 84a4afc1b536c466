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
    {"fail-over", OPTION_TEXT, AT(fail_over), "POINTS", "exit 1 if a self share grew by more"},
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
                 "difffold --report before.folded after.folded"},
    .reads_profiles = true,
};

struct comparison {
    struct profile profile;
    struct header headers[COLUMNS];
    struct header common; /* The event and unit, where both sides have them. */
};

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
                                  settings->fail_over ? "--allow-lost" : NULL, NULL};
    TRY(load_profile(&reader, path,
                     (struct load_options){.needed = fold_options,
                                           .given = &program->fold_options,
                                           .messages = messages}));
    weight_t total = comparison->profile.totals[column];
    if (!total)
        messages_warn(messages, "%s: no samples; check the step that made it", path);
    else if (settings->fail_over && reader.lacks_last_newline && total != reader.header->total)
        messages_warn(messages, "%s: the last line has no newline, so the file may be cut off",
                      path);
    return NULL;
}

/* Filters are applied to both sides, so a side that alone falls short of its header is cut off. */
static void check_totals(const struct comparison *comparison, const string_list *paths,
                         struct messages *messages) {
    const weight_t *totals = comparison->profile.totals;
    bool short_before = totals[BEFORE] < comparison->headers[BEFORE].total;
    if (short_before == (totals[AFTER] < comparison->headers[AFTER].total))
        return;
    enum column column = short_before ? BEFORE : AFTER;
    messages_warn(messages,
                  "%s: the counts are %.1f%% of the header's total, so the file may be cut off; if "
                  "it was filtered, drop the header or filter the recording with fold",
                  paths->items[column == AFTER],
                  weight_percent(totals[column], comparison->headers[column].total));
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

static void note_little_overlap(const struct profile *profile, struct messages *messages) {
    weight_t alone = 0;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const weight_t *weights = profile->stacks.items[i].weights;
        if (!weights[BEFORE] || !weights[AFTER])
            alone += weights[BEFORE] + weights[AFTER];
    }
    weight_t total = profile->totals[BEFORE] + profile->totals[AFTER];
    if (profile->totals[BEFORE] && profile->totals[AFTER] && alone > total / 2)
        messages_note(messages,
                      "%.0f%% of the weight is on stacks that only one side has; if addresses or "
                      "thread names differ, try -s, or fold with --no-comm",
                      weight_percent(alone, total));
}

static struct error *compare(struct comparison *comparison, struct program *program,
                             const struct settings *settings) {
    struct profile *profile = &comparison->profile;
    TRY(read_side(comparison, BEFORE, program->files.items[0], settings, program));
    TRY(read_side(comparison, AFTER, program->files.items[1], settings, program));
    TRY(join_headers(comparison));
    if (settings->fail_over)
        check_totals(comparison, &program->files, &program->messages);
    TRY(filters_apply(program->filters, profile, &program->messages));
    TRY(messages_check_strict(&program->messages));
    if (settings->strip_hex)
        normalise_addresses(profile);
    if (settings->report) {
        normalise_tags(profile);
        program->status = report_write(profile, comparison->headers, &settings->table,
                                       &program->output.buffer, &program->messages);
        return NULL;
    }
    if (settings->normalize)
        normalise_totals(profile);
    if (settings->growth)
        reduce_to_growth(comparison, &program->messages);
    else
        note_little_overlap(profile, &program->messages);
    if (comparison->common.event || comparison->common.unit)
        header_format(&comparison->common, &program->output.buffer);
    return folded_write(profile, !settings->growth, &program->output,
                        settings->parallelism.workers);
}

static struct error *resolve(struct settings *settings, struct messages *messages) {
    weight_t points = 0;
    if (settings->fail_over && !weight_parse(span_of(settings->fail_over), &points))
        return error_create("--fail-over takes percentage points, such as 2 or 0.5; not '%s'",
                            settings->fail_over);
    settings->table.threshold = weight_to_double(points);
    settings->table.has_threshold = settings->fail_over != NULL;
    settings->report |= settings->table.has_threshold;
    messages->strict |= settings->table.has_threshold;
    if (settings->report && settings->growth)
        return error_create("--growth prints folded text, so it cannot be given with a report");
    if (!settings->report && (settings->table.format || settings->table.limit))
        return error_create("--to and --limit are for a report; add --report");
    return NULL;
}

static struct error *difffold(struct program *program, void *context) {
    struct settings *settings = context;
    TRY(resolve(settings, &program->messages));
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
    struct settings settings = {0};
    return program_main(&command, argc, argv, &settings, difffold);
}
