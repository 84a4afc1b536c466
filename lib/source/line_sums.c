#include "lib/source/line_sums.h"

#include <stdlib.h>

#include "lib/base/id_map.h"
#include "lib/frames/pattern.h"

struct counter {
    function_parts *parts;
    VECTOR(struct line_sum) lines;
    uint32_t *line_of_frame; /* NO_ID for a function that does not match. */
    struct names part_keys;
    struct id_map line_keys;
    struct buffer key;
    id_list chosen; /* The positions in the current stack of the frames that have a line here. */
};

static uint32_t line_of(struct counter *counter, const struct site *site) {
    counter->key.size = 0;
    buffer_printf(&counter->key, "%.*s\n%.*s\n%.*s", SPAN_ARGS(site->function),
                  SPAN_ARGS(site->library), SPAN_ARGS(site->file));
    uint32_t part = names_intern(&counter->part_keys, buffer_span(&counter->key));
    if (part == counter->parts->count)
        *VECTOR_PUSH(*counter->parts) = (struct function_part){.sum = {.site = site, .part = part}};
    uint32_t line = id_map_intern(&counter->line_keys, (uint64_t)part << 32 | site->line);
    if (line == counter->lines.count)
        *VECTOR_PUSH(counter->lines) = (struct line_sum){.site = site, .part = part};
    return line;
}

/* Patterns see the function alone, so that `^parse$` works whatever else its name shows. */
static struct error *choose(struct counter *counter, const struct sites *sites, uint32_t count,
                            const string_list *patterns, struct messages *messages) {
    struct frame_table functions = {0};
    for (uint32_t id = 0; id < count; id++)
        counter->line_of_frame[id] = frame_table_intern(&functions, sites->by_frame[id].function);
    bool *matches;
    struct error *error = pattern_match("--annotate", patterns, &functions, messages, &matches);
    for (uint32_t id = 0; id < count; id++)
        counter->line_of_frame[id] =
            matches[counter->line_of_frame[id]] ? line_of(counter, &sites->by_frame[id]) : NO_ID;
    free(matches);
    frame_table_deinit(&functions);
    return error;
}

static void add(struct line_sum *sum, weight_t weight, size_t stack_number, bool is_self) {
    sum->total += sum->last_stack == stack_number ? 0 : weight;
    sum->last_stack = stack_number;
    if (!is_self)
        return;
    sum->self += sum->last_self_stack == stack_number ? 0 : weight;
    sum->last_self_stack = stack_number;
}

static void add_stack(struct counter *counter, const struct profile *profile,
                      const struct stack *stack) {
    weight_t weight = profile_weight(profile, MAIN_COLUMN, stack->id);
    size_t number = stack->id + 1;
    id_list *chosen = &counter->chosen;
    while (chosen->count && VECTOR_LAST(*chosen) >= stack->shared)
        chosen->count--;
    for (uint32_t at = stack->shared; at < stack->depth; at++)
        if (counter->line_of_frame[stack->frames[at]] != NO_ID)
            *VECTOR_PUSH(*chosen) = at;
    uint32_t running = chosen->count ? stack->depth - 1 : 0;
    while (running && profile_frame(profile, stack->frames[running])->is_inlined)
        running--;
    for (size_t i = 0; i < chosen->count; i++) {
        uint32_t at = chosen->items[i];
        struct line_sum *line = &counter->lines.items[counter->line_of_frame[stack->frames[at]]];
        add(line, weight, number, at >= running);
        add(&counter->parts->items[line->part].sum, weight, number, at >= running);
    }
}

static int compare_lines(const void *left, const void *right) {
    uint32_t a = ((const struct line_sum *)left)->site->line,
             b = ((const struct line_sum *)right)->site->line;
    return (a > b) - (a < b);
}

static int compare_parts(const void *left, const void *right, void *keys) {
    const struct line_sum *a = &((const struct function_part *)left)->sum,
                          *b = &((const struct function_part *)right)->sum;
    int order = weight_compare(b->total, a->total);
    return order ? order : span_compare(names_get(keys, a->part), names_get(keys, b->part));
}

static void put_in_order(struct counter *counter) {
    function_parts *parts = counter->parts;
    qsort(counter->lines.items, counter->lines.count, sizeof *counter->lines.items, compare_lines);
    for (size_t i = 0; i < counter->lines.count; i++) {
        const struct line_sum *line = &counter->lines.items[i];
        if (line->total)
            *VECTOR_PUSH(parts->items[line->part].lines) = *line;
    }
    qsort_r(parts->items, parts->count, sizeof *parts->items, compare_parts, &counter->part_keys);
    /* The filters leave names that no stack has. */
    while (parts->count && !VECTOR_LAST(*parts).sum.total)
        parts->count--;
}

struct error *line_sums_find(function_parts *parts, const struct profile *profile,
                             const struct sites *sites, const string_list *patterns,
                             struct messages *messages) {
    uint32_t count = frame_count(&profile->frames);
    struct counter counter = {.parts = parts, .line_of_frame = xcalloc(count, sizeof(uint32_t))};
    struct error *error = choose(&counter, sites, count, patterns, messages);
    if (counter.lines.count) {
        FOR_EACH_STACK (stack, &profile->stacks)
            add_stack(&counter, profile, &stack);
        put_in_order(&counter);
    }
    free(counter.lines.items);
    free(counter.chosen.items);
    free(counter.line_of_frame);
    names_deinit(&counter.part_keys);
    id_map_deinit(&counter.line_keys);
    buffer_deinit(&counter.key);
    return error;
}

void line_sums_deinit(function_parts *parts) {
    for (size_t i = 0; i < parts->count; i++)
        free(parts->items[i].lines.items);
    free(parts->items);
}
