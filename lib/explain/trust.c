#include "lib/explain/trust.h"

#include <stdlib.h>

#include "lib/explain/traits.h"

enum {
    FEW_SAMPLES = 500, /* With fewer, a share can be off by over four points. */
    NOTABLE_PERCENT = 5,
    MOST_FILES = 3,
};

bool trust_check_samples(const struct profile *profile, struct buffer *out) {
    const struct measure *measure = profile_measure(profile, MAIN_COLUMN);
    double samples = traits_count_samples(profile);
    if (samples <= 0 || samples >= FEW_SAMPLES || measure_is_exact(measure))
        return false;
    if (!measure->samples && !measure_counts_samples(measure))
        buffer_printf(out,
                      "the counts may stand for as few as %.0f measurements, too few to trust the "
                      "shares; give foldtop the recording, or fold with --header.",
                      samples);
    else
        buffer_printf(out,
                      "too few samples (%.0f) to trust the shares; record for longer, or at a "
                      "higher rate.",
                      samples);
    return true;
}

bool trust_is_in_python(const struct frame *frame) {
    return starts_with_any(frame->function, "_Py PyEval_ PyObject_");
}

const char *trust_stack_remedy(bool is_python) {
    return is_python
               ? "to see your own functions, record with `py-spy record --format speedscope`, or "
                 "from Python 3.13 with `perf record -k mono --call-graph dwarf,32768 python -X "
                 "perf_jit`"
               : "build with -fno-omit-frame-pointer, or record with --call-graph dwarf";
}

const struct doubt *trust_find_doubt(const struct messages *messages, enum doubt_kind kind) {
    const struct doubt *largest = NULL;
    for (size_t i = 0; i < messages->doubts.count; i++) {
        const struct doubt *doubt = &messages->doubts.items[i];
        if (doubt->kind == kind && (!largest || doubt->amount > largest->amount))
            largest = doubt;
    }
    return largest;
}

/* Adds the loader's largest doubt of that kind to the evidence, and returns its amount. */
static double quote_doubts(const struct wording *wording, const struct messages *messages,
                           enum doubt_kind kind) {
    const struct doubt *largest = trust_find_doubt(messages, kind);
    if (largest && (kind != DOUBT_CUT_STACKS || largest->amount >= 1))
        add_sentence(wording_evidence(wording, ""), largest->text);
    return largest ? largest->amount : 0;
}

bool trust_describe_samples(const struct wording *wording, const struct messages *messages) {
    const struct profile *profile = wording->causes->profile;
    struct finding *finding = wording->finding;
    struct buffer problem = {0};
    bool are_few =
        wording->causes->traits.samples < FEW_SAMPLES && trust_check_samples(profile, &problem);
    double lost = quote_doubts(wording, messages, DOUBT_LOST_SAMPLES);
    if (are_few)
        add_sentence(&finding->text, buffer_string(&problem));
    else
        buffer_add_string(&finding->text, "Samples were lost, so the shares may be off.");
    if (lost == 0)
        wording_evidence(wording,
                         "With under 500 samples, a share can be off by over four points.");

    finding->kind = "few-samples";
    wording_suggest(wording, "--sort self", NO_ID);
    wording_end(wording);
    buffer_deinit(&problem);
    return are_few || (lost > 0 && 100 * lost >= wording->causes->traits.samples);
}

static bool is_mostly_python(const struct causes *causes) {
    weight_t weight = 0, *totals = NULL;
    for (uint32_t function = 0; function < causes->roles.frames.count; function++) {
        if (!trust_is_in_python(causes_function_frame(causes, function)))
            continue;
        totals = totals ? totals : causes_sum_totals(causes);
        weight = MAX(weight, totals[function]);
    }
    free(totals);
    return weight_percent(weight, profile_total(causes->profile, MAIN_COLUMN)) > NOTABLE_PERCENT;
}

bool trust_describe_stacks(const struct wording *wording, const struct messages *messages) {
    const struct causes *causes = wording->causes;
    struct finding *finding = wording->finding;
    weight_t total = profile_total(causes->profile, MAIN_COLUMN);
    double cut = quote_doubts(wording, messages, DOUBT_CUT_STACKS);
    double broken = weight_percent(causes->broken, total);
    finding->kind = "broken-stacks";
    if (broken >= MAX(cut / 2, NOTABLE_PERCENT)) {
        wording_start(wording, causes->broken);
        buffer_add_string(&finding->text,
                          "is on stacks that do not reach the start of their thread, so "
                          "callers are missing.");
    } else {
        double skipped = quote_doubts(wording, messages, DOUBT_SKIPPED_CALLERS);
        finding->share = MAX(cut, skipped);
        buffer_printf(&finding->text, "%.0f%% of the samples have stacks that lack %s.",
                      finding->share, cut >= skipped ? "their roots" : "a caller");
    }
    bool is_python = is_mostly_python(causes);
    if (broken >= NOTABLE_PERCENT && cut < broken / 2)
        add_sentence(wording_evidence(wording, ""),
                     causes->has_whole_own_stacks && !is_python
                         ? "they break in libraries that have no frame pointers; record with "
                           "--call-graph dwarf"
                         : trust_stack_remedy(is_python));
    wording_suggest(wording, "--sort total", NO_ID);
    wording_end(wording);
    return finding->share >= NOTABLE_PERCENT;
}

static uint32_t by_entry_frame(const struct causes *causes, const struct cause_key *key,
                               uint32_t unused) {
    (void)causes, (void)unused;
    return key->entry;
}

struct file_weight {
    struct span name;
    weight_t weight;
};

static int compare_files(const void *left, const void *right) {
    const struct file_weight *a = left, *b = right;
    int order = weight_compare(b->weight, a->weight);
    return order ? order : span_compare(a->name, b->name);
}

static const char *name_remedy(struct span file) {
    if (starts_with_any(file, "perf- [JIT] anon"))
        return "Have the JIT write a perf map or a jitdump, as `node --perf-prof` and `java "
               "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit` do.";
    if (starts_with_any(file, "kernel"))
        return "Read the recording as root, or give --kallsyms.";
    if (file.size)
        return "Build it with symbols or install its debug package, or give --debuginfod or "
               "--symfs.";
    return "Build with symbols and frame pointers; a JIT must write a perf map.";
}

void trust_describe_names(const struct wording *wording, const struct messages *messages) {
    const struct causes *causes = wording->causes;
    struct finding *finding = wording->finding;
    part_list frames = group_divide(causes, wording->group, by_entry_frame, 0);
    struct file_weight *files = xcalloc(frames.count, sizeof *files);
    struct names names = {0};
    bool has_libraries = false;
    for (size_t i = 0; i < frames.count; i++) {
        const struct frame *frame = profile_frame(causes->profile, frames.items[i].id);
        struct span name = frame_library(frame);
        struct file_weight *file = &files[names_intern(&names, name)];
        *file = (struct file_weight){name, file->weight + frames.items[i].weight};
        has_libraries |= frame->library.size != 0;
    }
    qsort(files, names_count(&names), sizeof *files, compare_files);
    finding->kind = "unknown-symbols";
    buffer_add(&finding->function, files[0].name);
    wording_start(wording, wording->group->weight);
    buffer_add_string(
        &finding->text,
        "is in code that has no names, or in library and system calls that it makes.");
    struct buffer *out = wording_evidence(wording, "By file: ");
    for (size_t i = 0; i < MIN(names_count(&names), MOST_FILES); i++) {
        buffer_add_string(out, i ? ", " : "");
        finding_add_name(out, files[i].name.size ? files[i].name : SPAN("no known file"));
        buffer_add_char(out, ' ');
        add_percent(out, files[i].weight, wording->group->weight);
    }
    buffer_add_char(out, '.');
    part_list callers = group_divide(causes, wording->group, BY_FUNCTION_OF(caller));
    wording_list_functions(wording, "The nearest callers with names", callers.items, callers.count,
                           wording->group->weight);
    free(callers.items);
    size_t size = out->size;
    quote_doubts(wording, messages, DOUBT_NAMES);
    if (profile_frame(causes->profile, frames.items[0].id)->kind == FRAME_CODE)
        wording_evidence(
            wording,
            "Perf sees no names for interpreted methods; record with JFR or async-profiler.");
    else if (out->size == size)
        wording_evidence(wording, name_remedy(files[0].name));
    if (is_mostly_python(causes))
        add_sentence(wording_evidence(wording, ""), trust_stack_remedy(true));
    wording_suggest(wording, has_libraries ? "--by dso" : "--sort self", NO_ID);
    wording_end(wording);
    names_deinit(&names);
    free(files);
    free(frames.items);
}
