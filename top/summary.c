#include "top/summary.h"

#include <stdlib.h>

#include "lib/profile/tag.h"
#include "lib/report/json.h"

enum {
    FEW_SAMPLES = 500, /* With fewer, a share can be off by over four points. */
    SMALLEST_PERIOD = 50000,
    UNKNOWN_PERCENT = 20,
    BROKEN_PERCENT = 30,
    MANY_LONE_LEAVES = 10,
};

struct shares {
    weight_t kernel;
    weight_t user;
    weight_t unknown; /* The leaf has no name. */
    weight_t stray;   /* A caller is an address in no file. */
    weight_t lone;    /* The leaf stands right on the root. */
    size_t lone_count;
};

static void add_stack(struct shares *shares, const struct names *names, const struct stack *stack,
                      const bool *is_stray) {
    weight_t weight = stack->weights[AFTER];
    uint32_t holder = stack->depth - 1;
    while (holder && tag_of(names_get(names, stack->frames[holder])) == TAG_INLINED)
        holder--;
    struct span leaf = names_get(names, stack->frames[holder]);
    shares->kernel += tag_of(leaf) == TAG_KERNEL ? weight : 0;
    shares->user += tag_of(leaf) == TAG_USER || tag_of(leaf) == TAG_JIT ? weight : 0;
    shares->unknown += (span_starts(leaf, SPAN("[")) && span_last(tag_strip(leaf)) == ']') ||
                               span_starts(leaf, SPAN("0x"))
                           ? weight
                           : 0;
    shares->lone += holder == 1 ? weight : 0;
    shares->lone_count += holder == 1;
    /* A walk that goes astray ends there, so the wrong frames are next to the root. */
    bool stray = false;
    for (uint32_t at = 0; at < MIN(holder, 3); at++)
        stray |= is_stray[stack->frames[at]];
    shares->stray += stray ? weight : 0;
}

static struct shares measure(const struct profile *profile) {
    struct shares shares = {0};
    bool *is_stray = xcalloc(names_count(&profile->names), sizeof *is_stray);
    for (uint32_t id = 0; id < names_count(&profile->names); id++)
        is_stray[id] = span_starts(names_get(&profile->names, id), SPAN("[unknown"));
    for (size_t i = 0; i < profile->stacks.count; i++)
        add_stack(&shares, &profile->names, &profile->stacks.items[i], is_stray);
    free(is_stray);
    return shares;
}

/* 0 if it cannot be told. Without a header, only a divisor as large as a timer's period is one. */
static double count_samples(const struct profile *profile, const struct header *header) {
    weight_t total = profile->totals[AFTER], divisor = profile_divisor(profile, AFTER);
    if (header->samples || (header->unit && strcmp(header->unit, "samples") != 0))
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

    buffer_add_string(&table->facts, "\"total\":");
    weight_format(&table->facts, total);
    buffer_add_string(&table->facts, ",\"unit\":");
    json_add_string(&table->facts, span_of(header->unit ? header->unit : "samples"));
    if (header->samples)
        buffer_printf(&table->facts, ",\"samples\":%.0f", header_samples(header, total));
    buffer_printf(&table->facts, ",\"kernel_percent\":%.2f,",
                  weight_percent(shares->kernel, total));
}

void summary_add(struct table *table, const struct profile *profile, const struct header *header) {
    struct shares shares = measure(profile);
    weight_t total = profile->totals[AFTER];
    double samples = count_samples(profile, header);
    double unknown = weight_percent(shares.unknown, total);
    double broken = weight_percent(
        MAX(shares.stray, shares.lone_count >= MANY_LONE_LEAVES ? shares.lone : 0), total);
    add_size(table, profile, header, &shares);
    if (samples > 0 && samples < FEW_SAMPLES)
        table_warn(
            table,
            "too few samples (%.0f) to trust the shares; record for longer, or with a higher -F.",
            samples);
    if (unknown > UNKNOWN_PERCENT)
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
