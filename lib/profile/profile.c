#include "lib/profile/profile.h"

#include <stdlib.h>

#include "lib/stacks/shared_depths.h"
#include "lib/stacks/stack_merge.h"
#include "lib/threads/pipeline.h"

/*
 * So that memory follows the number of distinct stacks, the log is merged whenever it has grown to
 * GROWTH times its last merged size and some spare words more. Those are many if no repeats are
 * expected, as merging distinct stacks early is wasted; see node.data in `make bench`.
 */
enum { GROWTH = 3, SPARE_WORDS = 16 << 20, SPARE_WORDS_WITH_REPEATS = 256 << 10 };

enum { VALUES_AHEAD = 16, RUNS_A_PIECE = 2048 };

void profile_deinit(struct profile *profile) {
    for (size_t i = 0; i < profile->columns.count; i++) {
        measure_deinit(&profile->columns.items[i].measure);
        free(profile->columns.items[i].values.items);
    }
    free(profile->columns.items);
    frame_table_deinit(&profile->frames);
    build_ids_deinit(&profile->build_ids);
    stack_list_deinit(&profile->stacks);
    runs_deinit(&profile->runs);
    origin_deinit(&profile->origin);
    free(profile->followed.items);
    free(profile->thread_ids.items);
    stack_log_deinit(&profile->log);
    repeats_deinit(&profile->repeats);
    *profile = (struct profile){0};
}

struct error *profile_depth_error(void) {
    return error_create("a stack is deeper than the limit of 100,000 frames");
}

struct error *profile_need_columns(struct profile *profile, size_t count) {
    if (count > MAX_COLUMNS)
        return error_create("--event fits more events than the limit of 254; name fewer");
    while (profile->columns.count < count)
        *VECTOR_PUSH(profile->columns) = (struct column){0};
    return NULL;
}

static inline struct value *extend_values(struct column *column, size_t count) {
    struct value *values = VECTOR_RESERVE(column->values, count);
    for (; column->values.count < count; column->values.count++)
        values[column->values.count] = (struct value){0};
    return values;
}

static inline struct error *add_to_sum(struct column *column, struct value value) {
    TRY(weight_add(&column->sum.weight, value.weight));
    if (__builtin_add_overflow(column->sum.samples, value.samples, &column->sum.samples))
        return error_create("the samples add up to more than the limit of 2^64-1");
    return NULL;
}

/* NEW_IDS has ID_COUNT items, and there will be COUNT stacks. */
static void renumber_values(struct column *column, const uint32_t *new_ids, size_t id_count,
                            size_t count) {
    struct value *old = column->values.items, sum = {0};
    struct value *values = xcalloc(count + 1, sizeof *values);
    for (size_t id = 0, end = MIN(id_count, column->values.count); id < end; id++) {
        prefetch(&values[MIN(new_ids[MIN(id + VALUES_AHEAD, end - 1)], count)]);
        if (new_ids[id] == NO_ID)
            continue;
        value_add(&values[new_ids[id]], old[id]);
        value_add(&sum, old[id]);
    }
    free(old);
    column->sum = sum;
    column->values.items = values;
    column->values.count = column->values.capacity = count;
}

static void merge_log(struct profile *profile, const uint32_t *ranks) {
    size_t id_count = profile->log.id_count;
    stack_list_deinit(&profile->stacks);
    repeats_restart(&profile->repeats);
    profile->merges++;
    uint32_t *new_ids = stack_merge(&profile->log, ranks, profile->workers, &profile->stacks);
    for (size_t i = 0; i < profile->columns.count; i++)
        if (profile->columns.items[i].values.count)
            renumber_values(&profile->columns.items[i], new_ids, id_count, profile->stacks.count);
    runs_renumber(&profile->runs, new_ids, NULL);
    for (size_t i = 0; i < profile->followed.count; i++)
        if (profile->followed.items[i] != NO_ID)
            profile->followed.items[i] = new_ids[profile->followed.items[i]];
    free(new_ids);
}

void profile_merge(struct profile *profile) {
    uint32_t *ranks = stack_token_ranks(&profile->frames.keys, profile->order);
    merge_log(profile, ranks);
    for (size_t i = 0; i < profile->columns.count; i++)
        extend_values(&profile->columns.items[i], profile->stacks.count);
    free(ranks);
}

static void shrink_log(struct profile *profile) {

    merge_log(profile, NULL);

    FOR_EACH_STACK (stack, &profile->stacks) {
        struct stack rest = {.frames = stack.frames + 1, .depth = stack.depth - 1, .id = stack.id};
        stack_log_add(&profile->log, stack.frames[0], &rest, 0);
    }
    stack_list_deinit(&profile->stacks);
    profile->merged_words = profile->log.words;
}

static inline void shrink_log_if_due(struct profile *profile, bool expects_repeats) {
    size_t spare = expects_repeats ? SPARE_WORDS_WITH_REPEATS : SPARE_WORDS;
    if (profile->log.words > GROWTH * profile->merged_words + spare)
        shrink_log(profile);
}

static inline struct error *add_run(struct profile *profile, const struct run *run) {
    struct column *column = &profile->columns.items[run->column];
    TRY(add_to_sum(column, run->value));
    value_add(&extend_values(column, run->stack + 1)[run->stack], run->value);
    if (profile->runs.options.keep_order)
        runs_add(&profile->runs, *run);
    return NULL;
}

struct error *profile_add_again(struct profile *profile, struct run run) {
    return add_run(profile, &run);
}

struct error *profile_add(struct profile *profile, uint32_t root, struct stack rest,
                          struct run *run) {
    if (rest.depth > MAX_FRAMES)
        return profile_depth_error();
    rest.id = profile->log.id_count;
    run->stack = profile->last_added = repeats_find(&profile->repeats, root, &rest);
    if (run->stack == rest.id)
        stack_log_add(&profile->log, root, &rest, run->thread);
    TRY(add_run(profile, run));
    shrink_log_if_due(profile, repeats_are_common(&profile->repeats));
    return NULL;
}

/* The stacks of FROM get ids from FIRST on. */
static struct error *move_values(struct column *to, struct column *from, size_t first) {
    TRY(add_to_sum(to, from->sum));
    if (!first && !to->values.items) {
        to->values = from->values;
    } else {
        struct value *values = extend_values(to, first + from->values.count) + first;
        for (size_t id = 0; id < from->values.count; id++)
            value_add(&values[id], from->values.items[id]);
        free(from->values.items);
    }
    *from = (struct column){.measure = from->measure};
    return NULL;
}

static void move_runs(struct runs *to, struct runs *from, uint32_t first_stack) {
    if (!first_stack) {
        runs_deinit(to);
        *to = *from;
        *from = (struct runs){.options = from->options};
    }
    for (size_t i = 0; i < from->count; i++) {
        from->items[i].stack += first_stack;
        runs_add(to, from->items[i]);
    }
    runs_deinit(from);
}

struct error *profile_move_stacks(struct profile *profile, struct profile *other,
                                  const uint32_t *columns) {
    /* Inputs mostly repeat each other. This comes first, as it is wasted on the last of them. */
    shrink_log_if_due(profile, true);
    uint32_t first = profile->log.id_count;
    for (size_t i = 0; i < other->columns.count; i++)
        if (columns[i] != NO_ID && other->columns.items[i].values.count)
            TRY(move_values(&profile->columns.items[columns[i]], &other->columns.items[i], first));
    runs_renumber(&other->runs, NULL, columns);
    move_runs(&profile->runs, &other->runs, first);
    stack_log_move(&profile->log, &other->log);
    repeats_deinit(&other->repeats);
    if (!first)
        profile->merged_words = profile->log.words;
    return NULL;
}

weight_t profile_divisor(const struct profile *profile, size_t column) {
    weight_t divisor = 0;
    for (size_t id = 0; id < profile->stacks.count; id++)
        divisor = weight_gcd(divisor, profile_weight(profile, column, id));
    return divisor;
}

bool profile_weighs_any(const struct profile *profile, size_t column, const bool *marks) {
    uint32_t marked_at = NO_ID; /* The depth of the current stack's first marked frame. */
    for (size_t id = 0; id < profile->stacks.count; id++) {
        const struct stack_delta *stack = &profile->stacks.items[id];
        marked_at = marked_at < stack->shared ? marked_at : NO_ID;
        for (uint32_t at = stack->shared; at < stack->depth && marked_at == NO_ID; at++)
            marked_at = marks[stack->own[at - stack->shared]] ? at : NO_ID;
        if (marked_at != NO_ID && profile_weight(profile, column, id))
            return true;
    }
    return false;
}

bool *profile_find_waits(const struct profile *profile) {
    const struct measure *measure = profile_measure(profile, MAIN_COLUMN);
    bool all_wait = measure_kind(measure) == MEASURE_WAITING;
    uint32_t mark = frame_table_find(&profile->frames, FRAME_WAIT);
    if (!measure_has_waits(measure) && mark == NO_ID)
        return NULL;
    bool *is_wait = xcalloc(profile->stacks.count, sizeof *is_wait);
    FOR_EACH_STACK (stack, &profile->stacks) {
        is_wait[stack.id] = all_wait;
        for (uint32_t at = stack.depth; at-- && !is_wait[stack.id];)
            is_wait[stack.id] = stack.frames[at] == mark;
    }
    return is_wait;
}

struct run_listing {
    const struct run *runs;
    const struct stack *stacks;
    struct stack_delta *deltas;
};

static void list_runs(void *context, size_t first, size_t end) {
    const struct run_listing *listing = context;
    struct shared_depths known = {0};
    for (size_t i = first; i < end; i++) {
        const struct stack *stack = &listing->stacks[listing->runs[i].stack];
        uint32_t shared =
            i ? shared_depths_find(&known, &listing->stacks[listing->runs[i - 1].stack], stack) : 0;
        listing->deltas[i] = (struct stack_delta){.own = stack->frames + shared,
                                                  .shared = shared,
                                                  .depth = stack->depth,
                                                  .id = (uint32_t)i};
    }
    shared_depths_deinit(&known);
}

void profile_list_stacks(const struct profile *profile, const struct runs *runs,
                         const struct stack *stacks, struct stack_list *list) {
    list->count = runs->count;
    struct run_listing listing = {
        .runs = runs->items, .stacks = stacks, .deltas = VECTOR_RESERVE(*list, list->count)};
    pipeline_for(list->count, RUNS_A_PIECE, list_runs, &listing, profile->workers);
}

void profile_list_runs(struct profile *profile, struct stack_list *list) {
    runs_sort(&profile->runs);
    profile_list_stacks(profile, &profile->runs, stack_list_expand(&profile->stacks, &list->frames),
                        list);
}
