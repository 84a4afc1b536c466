#include "top/waits.h"

#include <stdlib.h>

#include "lib/explain/traits.h"

enum { MOST_WAITS = 10 };

/* One thread's part of a stack. A waker's is upside down, so its STEP is -1. */
struct thread_frames {
    const uint32_t *root;
    ptrdiff_t step;
    ptrdiff_t count;
};

/* Appends the program's innermost function, between its caller and what it called. */
static void add_call_site(struct buffer *out, const struct frame_table *table,
                          const struct frame_role *roles, struct thread_frames frames) {
    ptrdiff_t innermost = 0;
    for (ptrdiff_t at = 0; at < frames.count && !roles[frames.root[at * frames.step]].enters_kernel;
         at++) {
        const struct frame_role *role = &roles[frames.root[at * frames.step]];
        innermost = role->role == ROLE_OWN && !role->has_no_name ? at : innermost;
    }
    ptrdiff_t first = MAX(innermost - 1, 0);
    for (ptrdiff_t at = first; at <= innermost + 1 && at < frames.count; at++) {
        buffer_add_string(out, at > first ? " > " : "");
        buffer_add(out, frame_at(table, frames.root[at * frames.step])->name);
    }
}

/* Returns false if the stack is not a wait. */
static bool describe_wait(struct buffer *out, const struct frame_table *table,
                          const struct frame_role *roles, const struct stack *stack,
                          bool all_are_waits) {
    uint32_t end = 0;
    while (end < stack->depth && !roles[stack->frames[end]].ends_thread)
        end++;
    if (end == stack->depth && !all_are_waits)
        return false;
    add_call_site(out, table, roles,
                  (struct thread_frames){.root = stack->frames, .step = 1, .count = end});
    while (end < stack->depth && frame_at(table, stack->frames[end])->kind != FRAME_WAKER_MARK)
        end++;
    if (end + 1 >= stack->depth)
        return true;
    buffer_add_string(out, ", woken by ");
    add_call_site(out, table, roles,
                  (struct thread_frames){.root = stack->frames + stack->depth - 1,
                                         .step = -1,
                                         .count = stack->depth - 1 - end});
    return true;
}

struct wait {
    weight_t weight;
    struct span text;
};

static int compare_waits(const void *left, const void *right) {
    const struct wait *a = left, *b = right;
    int order = weight_compare(b->weight, a->weight);
    return order ? order : span_compare(a->text, b->text);
}

static void list_waits(struct table *table, struct wait *waits, size_t count, weight_t total,
                       const struct measure *measure) {
    struct buffer time = {0};
    qsort(waits, count, sizeof *waits, compare_waits);
    table_summarise(table, "The longest waits, by the code that waited:");
    for (size_t i = 0; i < MIN(count, MOST_WAITS); i++, time.size = 0) {
        measure_format_weight(measure, waits[i].weight, &time);
        table_summarise(table, "%6.2f%% %10s  %.*s", weight_percent(waits[i].weight, total),
                        buffer_string(&time), SPAN_ARGS(waits[i].text));
    }
    buffer_deinit(&time);
}

void waits_summarise(struct table *table, const struct profile *profile) {
    const struct measure *measure = profile_measure(profile, MAIN_COLUMN);
    bool all_are_waits =
        measure_kind(measure) == MEASURE_WAITING || traits_ends_in_scheduler(profile);
    if (!all_are_waits && frame_table_find(&profile->frames, FRAME_WAIT) == NO_ID &&
        frame_table_find(&profile->frames, FRAME_WAKER_MARK) == NO_ID)
        return;
    struct roles roles;
    roles_init(&roles, profile);
    struct names texts = {0};
    VECTOR(struct wait) waits = {0};
    struct buffer text = {0};
    FOR_EACH_STACK (stack, &profile->stacks) {
        text.size = 0;
        if (!describe_wait(&text, &profile->frames, roles.by_frame, &stack, all_are_waits))
            continue;
        uint32_t id = names_intern(&texts, buffer_span(&text));
        if (id >= waits.count)
            *VECTOR_PUSH(waits) = (struct wait){.text = names_get(&texts, id)};
        waits.items[id].weight += profile_weight(profile, MAIN_COLUMN, stack.id);
    }
    if (waits.count)
        list_waits(table, waits.items, waits.count, profile_total(profile, MAIN_COLUMN), measure);
    buffer_deinit(&text);
    free(waits.items);
    names_deinit(&texts);
    roles_deinit(&roles);
}
