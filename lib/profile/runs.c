#include "lib/profile/runs.h"

#include <stdlib.h>

#include "lib/base/sort.h"

void runs_deinit(struct runs *runs) {
    free(runs->items);
    free(runs->newest.items);
    index_deinit(&runs->sliced);
    *runs = (struct runs){.options = runs->options};
}

static bool is_alike(const struct run *a, const struct run *b) {
    return a->stack == b->stack && a->column == b->column;
}

static size_t find_in_slice(struct runs *runs, const struct run *run) {
    uint64_t key[] = {run->time, (uint64_t)run->column << 32 | run->stack};
    uint32_t hash = hash_bytes(key, sizeof key), at;
    for (size_t step = 0; (at = index_next(&runs->sliced, hash, &step)) != NO_ID;)
        if (runs->items[at].time == run->time && is_alike(&runs->items[at], run))
            return at;
    index_add(&runs->sliced, hash, (uint32_t)runs->count);
    return runs->count;
}

/* The position of the run that RUN continues, or that of a new one. */
static size_t find_run(struct runs *runs, const struct run *run) {
    if (runs->options.keep_time)
        return runs->options.slice && run->slices <= 1 ? find_in_slice(runs, run) : runs->count;
    while (runs->newest.count <= run->thread)
        *VECTOR_PUSH(runs->newest) = NO_ID;
    uint32_t *newest = &runs->newest.items[run->thread];
    if (*newest == NO_ID || !is_alike(&runs->items[*newest], run))
        *newest = (uint32_t)runs->count;
    return *newest;
}

void runs_add(struct runs *runs, struct run run) {
    run.time -= runs->options.slice ? run.time % runs->options.slice : 0;
    size_t at = find_run(runs, &run);
    if (at == runs->count)
        *VECTOR_PUSH(*runs) = run;
    else
        value_add(&runs->items[at].value, run.value);
}

/* Adds each run anew, unless it has lost its stack or column. */
static void add_again(struct runs *runs) {
    size_t count = runs->count;
    runs->count = runs->newest.count = 0;
    index_deinit(&runs->sliced);
    /* The new list overwrites the old, which is safe as it never grows faster. */
    for (const struct run *run = runs->items; count--; run++)
        if (run->stack != NO_ID && run->column != NO_ID)
            runs_add(runs, *run);
}

void runs_renumber(struct runs *runs, const uint32_t *stacks, const uint32_t *columns) {
    bool may_shrink = !runs->options.keep_time || runs->options.slice;
    for (size_t i = 0; i < runs->count; i++) {
        struct run *run = &runs->items[i];
        run->stack = stacks ? stacks[run->stack] : run->stack;
        run->column = columns ? columns[run->column] : run->column;
        may_shrink |= run->stack == NO_ID || run->column == NO_ID;
    }
    if (may_shrink)
        add_again(runs);
}

void runs_sort(struct runs *runs) {
    /* Where only order is kept, the time is free to serve as the key. */
    for (size_t i = 0; i < runs->count && !runs->options.keep_time; i++) {
        runs->items[i].time = runs->items[i].thread;
        runs->items[i].thread = 0;
    }
    size_t ordered = 1;
    while (ordered < runs->count && runs->items[ordered - 1].time <= runs->items[ordered].time)
        ordered++;
    if (ordered < runs->count)
        sort_by_key(runs->items, runs->count, sizeof *runs->items);
    if (!runs->options.keep_time)
        add_again(runs);
}

/* Adds the first slice of the run to the batch. Returns whether any of the run is left. */
static bool take_slice(struct runs *batch, struct run *run) {
    struct run part = *run;
    part.slices = 0;
    if (run->slices <= 1) {
        runs_add(batch, part);
        return false;
    }
    part.value.weight /= run->slices--;
    runs_add(batch, part);
    run->value = (struct value){.weight = run->value.weight - part.value.weight};
    run->time += batch->options.slice;
    return true;
}

bool slice_cursor_next(struct slice_cursor *cursor, const struct runs *runs) {
    enum { RUNS_A_BATCH = 16 << 10 };
    cursor->batch.options = runs->options;
    cursor->batch.count = 0;
    index_deinit(&cursor->batch.sliced);
    while (cursor->batch.count < RUNS_A_BATCH &&
           (cursor->open.count || cursor->next < runs->count)) {
        uint64_t time =
            (cursor->open.count ? cursor->open.items : &runs->items[cursor->next])->time;
        while (cursor->next < runs->count && runs->items[cursor->next].time == time)
            *VECTOR_PUSH(cursor->open) = runs->items[cursor->next++];
        size_t left = 0;
        for (size_t i = 0; i < cursor->open.count; i++)
            if (take_slice(&cursor->batch, &cursor->open.items[i]))
                cursor->open.items[left++] = cursor->open.items[i];
        cursor->open.count = left;
    }
    return cursor->batch.count;
}

void slice_cursor_deinit(struct slice_cursor *cursor) {
    free(cursor->open.items);
    runs_deinit(&cursor->batch);
}

void time_base_add(struct time_base *base, struct time_base other) {
    base->slice = MAX(base->slice, other.slice);
    if (!other.has_start)
        return;
    base->has_other_start |= base->has_start && base->start != other.start;
    base->has_start = !base->has_other_start;
    base->start = other.start;
}
