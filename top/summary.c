#include "top/summary.h"

#include <stdlib.h>

#include "lib/profile/place.h"

enum {
    FEW_SAMPLES = 500, /* With fewer, a share can be off by over four points. */
    SMALLEST_PERIOD = 50000,
    UNKNOWN_PERCENT = 20,
    BROKEN_PERCENT = 30,
    MANY_STACKS_WITHOUT_CALLERS = 10,
};

struct shares {
    weight_t kernel;
    weight_t user;
    weight_t unknown;         /* The leaf has no name. */
    weight_t unmapped_caller; /* A caller is an address in no file. */
    weight_t no_callers;      /* The stack holds only its root and its leaf. */
    size_t no_callers_count;
};

enum { NAMELESS = 1, UNMAPPED = 2 };

static uint8_t marks_of(struct span name) {
    struct span function = place_split(name).function;
    bool is_nameless = (span_starts(function, SPAN("[")) && span_last(function) == ']') ||
                       span_starts(function, SPAN("0x"));
    return (uint8_t)(is_nameless * NAMELESS | span_starts(function, SPAN("[unknown")) * UNMAPPED);
}

static void add_stack(struct shares *shares, const struct names *names, const struct stack *stack,
                      const uint8_t *marks) {
    weight_t weight = stack->weights[AFTER];
    uint32_t leaf_at = stack->depth - 1;
    leaf_at -= leaf_at && span_equal(names_get(names, stack->frames[leaf_at]), OFF_CPU_FRAME);
    while (leaf_at && tag_of(names_get(names, stack->frames[leaf_at])) == TAG_INLINED)
        leaf_at--;
    struct span leaf = names_get(names, stack->frames[leaf_at]);
    shares->kernel += tag_of(leaf) == TAG_KERNEL ? weight : 0;
    shares->user += tag_of(leaf) == TAG_USER || tag_of(leaf) == TAG_JIT ? weight : 0;
    shares->unknown += marks[stack->frames[leaf_at]] & NAMELESS ? weight : 0;
    shares->no_callers += leaf_at == 1 ? weight : 0;
    shares->no_callers_count += leaf_at == 1;
    /* Unwinding stops soon after it goes wrong, so the wrong frames are next to the root. */
    bool unmapped_caller = false;
    for (uint32_t at = 0; at < MIN(leaf_at, 3); at++)
        unmapped_caller |= (marks[stack->frames[at]] & UNMAPPED) != 0;
    shares->unmapped_caller += unmapped_caller ? weight : 0;
}

static struct shares measure(const struct profile *profile) {
    struct shares shares = {0};
    uint8_t *marks = xcalloc(names_count(&profile->names), sizeof *marks);
    for (uint32_t id = 0; id < names_count(&profile->names); id++)
        marks[id] = marks_of(names_get(&profile->names, id));
    for (size_t i = 0; i < profile->stacks.count; i++)
        add_stack(&shares, &profile->names, &profile->stacks.items[i], marks);
    free(marks);
    return shares;
}

/*
 * Returns the number of samples, or 0 if it is unknown. Without a header, a common divisor of the
 * counts is taken for the sampling period if it is as large as a timer's.
 */
static double count_samples(const struct profile *profile, const struct header *header) {
    weight_t total = profile->totals[AFTER], divisor = profile_divisor(profile, AFTER);
    if (header->samples || (header->unit && !header_counts_samples(header)))
        return header_samples(header, total);
    return weight_to_double(divisor >= weight_of(SMALLEST_PERIOD) ? total / divisor * WEIGHT_ONE
                                                                  : total);
}

static void add_size(struct table *table, const struct profile *profile,
                     const struct header *header, const struct shares *shares) {
    weight_t total = profile->totals[AFTER];
    struct buffer text = {0};
    header_format_amount(header, total, &text);
    if (header->event)
        buffer_printf(&text, " of %s", header->event);
    if (shares->kernel || shares->user)
        buffer_printf(&text, "; %.2f%% kernel, %.2f%% user", weight_percent(shares->kernel, total),
                      weight_percent(total - shares->kernel, total));
    table_summarise(table, "Total: %s.", buffer_string(&text));
    buffer_deinit(&text);

    table_add_weight_fact(table, "total", total);
    table_add_text_fact(table, "unit", header->unit ? header->unit : "unknown");
    if (header->samples)
        table_add_number_fact(table, "samples", header_samples(header, total), 0);
    table_add_number_fact(table, "kernel_percent", weight_percent(shares->kernel, total), 2);
}

void summary_add(struct table *table, const struct profile *profile, const struct header *header,
                 bool has_names) {
    struct shares shares = measure(profile);
    weight_t total = profile->totals[AFTER];
    double samples = count_samples(profile, header);
    double unknown = weight_percent(shares.unknown, total);
    double broken = weight_percent(
        MAX(shares.unmapped_caller,
            shares.no_callers_count >= MANY_STACKS_WITHOUT_CALLERS ? shares.no_callers : 0),
        total);
    add_size(table, profile, header, &shares);
    /* Every wait is measured, so a few of them are no less exact than many. */
    bool few = samples > 0 && samples < FEW_SAMPLES && !header_is_off_cpu(header);
    if (few && !header->samples && !header_counts_samples(header))
        table_warn(table,
                   "the counts may stand for as few as %.0f measurements, too few to trust the "
                   "shares; give foldtop the recording, or fold with --header.",
                   samples);
    else if (few)
        table_warn(
            table,
            "too few samples (%.0f) to trust the shares; record for longer, or with a higher -F.",
            samples);
    if (has_names && unknown > UNKNOWN_PERCENT)
        table_warn(table,
                   "%.0f%% of the weight is in unknown functions; install debug symbols, or have "
                   "the JIT write a perf map.",
                   unknown);
    if (broken > BROKEN_PERCENT)
        table_warn(
            table,
            "%.0f%% of the stacks look broken by missing frame pointers, so Children is too low; "
            "build with -fno-omit-frame-pointer, or record with --call-graph dwarf.",
            broken);
}
