#include "diff/runs/run_sums.h"

#include <stdlib.h>

#include "lib/profile/differential.h"

/* One depth of the current stack. */
struct level {
    enum function_space space;
    uint32_t row;
    uint32_t distinct; /* How many distinct rows are on the stack up to here. */
};

struct walk {
    const struct run_sums *sums;
    const struct profile *profile;
    const struct functions *functions;
    VECTOR(struct level) levels;
    id_list rows;        /* The distinct ones of the stack, starting with the whole profile's. */
    uint32_t *positions; /* By row: where it last stood in ROWS. */
};

static void walk_to(struct walk *walk, const struct stack_delta *stack) {
    walk->levels.count = stack->shared;
    walk->rows.count = stack->shared ? VECTOR_LAST(walk->levels).distinct : 1;
    for (uint32_t at = stack->shared; at < stack->depth; at++) {
        uint32_t frame = stack->own[at - stack->shared];
        enum function_space space =
            function_space_of(profile_frame(walk->profile, frame),
                              at ? VECTOR_LAST(walk->levels).space : IN_NO_SPACE);
        uint32_t row = walk->sums->row_of[functions_find(walk->functions, frame, space)];
        if (walk->positions[row] >= walk->rows.count ||
            walk->rows.items[walk->positions[row]] != row) {
            walk->positions[row] = (uint32_t)walk->rows.count;
            *VECTOR_PUSH(walk->rows) = row;
        }
        *VECTOR_PUSH(walk->levels) = (struct level){space, row, (uint32_t)walk->rows.count};
    }
}

typedef void run_adder(const struct walk *walk, size_t run, double weight);

static void add_runs(const struct run_sums *sums, const struct profile *profile,
                     const struct functions *functions, run_adder *add) {
    const struct runs *runs = &profile->runs;
    /* These chain the runs of each stack, by their positions plus one. */
    size_t *first = xcalloc(profile->stacks.count, sizeof *first),
           *next = xcalloc(runs->count, sizeof *next);
    for (size_t i = 0; i < runs->count; i++) {
        next[i] = first[runs->items[i].stack];
        first[runs->items[i].stack] = i + 1;
    }
    struct walk walk = {sums, profile, functions,
                        .positions = xcalloc(sums->rows.count, sizeof(uint32_t))};
    *VECTOR_PUSH(walk.rows) = 0;
    VECTOR_RESERVE(walk.levels, 0);
    for (size_t id = 0; id < profile->stacks.count; id++) {
        walk_to(&walk, &profile->stacks.items[id]);
        for (size_t i = first[id]; i; i = next[i - 1])
            add(&walk, runs->items[i - 1].thread,
                weight_to_double(runs->items[i - 1].value.weight));
    }
    free(walk.levels.items);
    free(walk.rows.items);
    free(walk.positions);
    free(first);
    free(next);
}

static void add_self(const struct walk *walk, size_t run, double weight) {
    walk->sums->rows.items[VECTOR_LAST(walk->levels).row].self[run] += weight;
}

static void add_total(const struct walk *walk, size_t run, double weight) {
    const struct run_row *rows = walk->sums->rows.items;
    double reference = rows[VECTOR_LAST(walk->levels).row].is_reference ? weight : 0;
    for (size_t i = 0; i < walk->rows.count; i++) {
        rows[walk->rows.items[i]].total[run] += weight;
        rows[walk->rows.items[i]].reference[run] += reference;
    }
}

static void add_row(struct run_sums *sums, uint32_t function) {
    size_t count = sums->run_count, size = 3 * count * sizeof(double);
    double *weights = memset(arena_alloc(&sums->arrays, size), 0, size);
    *VECTOR_PUSH(sums->rows) =
        (struct run_row){function, weights, weights + count, weights + 2 * count};
}

void run_sums_init(struct run_sums *sums, const struct profile *profile,
                   const struct functions *functions, size_t run_count, double least_percent) {
    *sums = (struct run_sums){.run_count = run_count,
                              .row_of = xcalloc(functions->list.count, sizeof(uint32_t))};
    add_row(sums, NO_ID);
    for (uint32_t id = 0; id < functions->list.count; id++) {
        const weight_t *total = functions->list.items[id].total;
        if (weight_percent(total[BEFORE], profile_total(profile, BEFORE)) < least_percent &&
            weight_percent(total[AFTER], profile_total(profile, AFTER)) < least_percent)
            continue;
        sums->row_of[id] = (uint32_t)sums->rows.count;
        add_row(sums, id);
    }
    add_runs(sums, profile, functions, add_self);
}

void run_sums_add_totals(struct run_sums *sums, const struct profile *profile,
                         const struct functions *functions) {
    add_runs(sums, profile, functions, add_total);
}

void run_sums_deinit(struct run_sums *sums) {
    free(sums->rows.items);
    free(sums->row_of);
    arena_deinit(&sums->arrays);
}
