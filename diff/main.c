#include "diff/normalise.h"
#include "lib/folded_read.h"
#include "lib/folded_write.h"
#include "lib/program.h"

struct settings {
    bool normalize;
    bool strip_hex;
    bool no_diff;
    struct parallelism parallelism;
};

#define AT(member) .offset = offsetof(struct settings, member)
static const struct option_spec options[] = {
    {"normalize", OPTION_FLAG, AT(normalize), .help = "scale BEFORE to AFTER's total",
     .letter = 'n'},
    {"strip-hex", OPTION_FLAG, AT(strip_hex), .help = "replace addresses with 0x...",
     .letter = 's'},
    {"no-diff", OPTION_FLAG, AT(no_diff), .help = "frames may all end in a number"},
    {"workers", OPTION_COUNT, AT(parallelism.workers), "N", "use N threads (default: all CPUs)"},
};

static const struct command command = {
    .name = "difffold",
    .usage = "[OPTION]... BEFORE AFTER",
    .summary = "Join two folded profiles into lines of `stack before after`, for flame.",
    .options = options,
    .option_count = ARRAY_SIZE(options),
};

struct comparison {
    struct profile profile;
    struct header headers[COLUMNS];
    struct header common; /* The event and unit, where both sides have them. */
};

static struct error *read_side(struct comparison *comparison, enum column column, const char *path,
                               const struct settings *settings, struct messages *messages) {
    struct folded_reader reader = {
        .profile = &comparison->profile,
        .header = &comparison->headers[column],
        .diff = settings->no_diff ? DIFF_NEVER : DIFF_REFUSE,
        .column = column,
        .parallelism = settings->parallelism,
    };
    struct input input;
    TRY(input_open(&input, path, messages));
    TRY(input_close(&input, folded_read(&reader, &input)));
    if (!comparison->profile.totals[column])
        messages_warn(messages, "%s: no samples; check the step that made it", input.name);
    return NULL;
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
    TRY(read_side(comparison, BEFORE, program->files.items[0], settings, &program->messages));
    TRY(read_side(comparison, AFTER, program->files.items[1], settings, &program->messages));
    TRY(join_headers(comparison));
    TRY(messages_check_strict(&program->messages));
    if (settings->strip_hex)
        normalise_addresses(profile);
    if (settings->normalize)
        normalise_totals(profile);
    note_little_overlap(profile, &program->messages);
    if (comparison->common.event || comparison->common.unit)
        header_format(&comparison->common, &program->output.buffer);
    return folded_write(profile, true, &program->output, settings->parallelism.workers);
}

static struct error *difffold(struct program *program, void *settings) {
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
