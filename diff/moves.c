#include "diff/moves.h"

#include <math.h>
#include <stdlib.h>

#include "diff/calls.h"

/* A move has this part of the total at least, and its two weights differ by at most that part. */
static const double LEAST_PART = 0.02, MOST_DIFFERENCE = 0.3;

/* A function that only one side has. */
struct lone {
    uint32_t function;
    enum side side;
    double total;
    double self;
    uint32_t caller; /* The one that has most of its weight, or NO_ID. */
    bool is_taken;
};

typedef VECTOR(struct lone) lone_list;

static void weights_of(const struct study *study, const weight_t weights[SIDES],
                       double out[SIDES]) {
    call_view_apply((struct call_view){.after_speed = study->rest.after_speed}, weights[BEFORE],
                    weights[AFTER], out);
}

/* By Boyer and Moore's vote, which needs no table of callers. */
static void find_callers(const struct study *study, lone_list *lones) {
    uint32_t *positions = xcalloc(study->functions.list.count, sizeof *positions);
    double *leads = xcalloc(lones->count, sizeof *leads);
    for (size_t i = 0; i < lones->count; i++)
        positions[lones->items[i].function] = (uint32_t)i + 1;
    struct calls calls;
    calls_init(&calls, &study->comparison->profile, &study->functions,
               (struct call_view){.after_speed = 1});
    for (const struct call_stack *stack = calls.stacks.items;
         stack < calls.stacks.items + calls.stacks.count; stack++) {
        for (uint32_t at = 1; at < stack->depth; at++) {
            uint32_t i = positions[stack->functions[at]] - 1;
            if (i == NO_ID)
                continue;
            struct lone *lone = &lones->items[i];
            leads[i] +=
                (lone->caller == stack->functions[at - 1] ? 1 : -1) * stack->weights[lone->side];
            lone->caller = leads[i] < 0 ? stack->functions[at - 1] : lone->caller;
            leads[i] = fabs(leads[i]);
        }
    }
    calls_deinit(&calls);
    free(leads);
    free(positions);
}

static lone_list find_lones(const struct study *study) {
    lone_list lones = {0};
    double least = LEAST_PART * weight_to_double(comparison_total(study->comparison, BEFORE));
    for (uint32_t id = 0; id < study->functions.list.count; id++) {
        const struct function *function = &study->functions.list.items[id];
        enum side side = function->total[BEFORE] ? BEFORE : AFTER;
        double totals[SIDES], selves[SIDES];
        weights_of(study, function->total, totals);
        weights_of(study, function->self, selves);
        if (!function->total[!side] && totals[side] > least)
            *VECTOR_PUSH(lones) = (struct lone){id, side, totals[side], selves[side], NO_ID};
    }
    if (lones.count)
        find_callers(study, &lones);
    return lones;
}

static double difference(double a, double b) {
    return fabs(a - b) / fmax(fmax(a, b), 1e-9);
}

static struct lone *find_successor(const lone_list *lones, const struct lone *gone) {
    struct lone *best = NULL;
    double least = MOST_DIFFERENCE;
    for (struct lone *new = lones->items; new < lones->items + lones->count; new ++) {
        if (new->side == AFTER && !new->is_taken &&new->caller == gone->caller &&
            difference(new->total, gone->total) < least) {
            least = difference(new->total, gone->total);
            best = new;
        }
    }
    return best;
}

/* Whether the caller has its own weight on the other side, and no other change of that size. */
static bool is_in_caller(const struct study *study, const struct lone *lone) {
    const struct function *caller = &study->functions.list.items[lone->caller];
    double selves[SIDES], totals[SIDES];
    weights_of(study, caller->self, selves);
    weights_of(study, caller->total, totals);
    double gained = selves[!lone->side] - selves[lone->side],
           lost = totals[lone->side] - totals[!lone->side];
    /* A mere wrapper leaves no trace but the caller's total, which tells only if it was much of
     * that. */
    bool has_trace = lone->self >= lone->total / 10 ? gained > lone->self / 2
                                                    : lone->total > totals[lone->side] / 3;
    return caller->total[!lone->side] && has_trace && fabs(lost) < MOST_DIFFERENCE * lone->total;
}

static int compare_moves(const void *left, const void *right) {
    const struct move *a = left, *b = right;
    int order = weight_compare(b->weight, a->weight);
    return order ? order : a->function > b->function ? 1 : -1;
}

move_list moves_find(const struct study *study) {
    move_list moves = {0};
    lone_list lones = find_lones(study);
    for (enum side side = SIDES; side--;) {
        for (struct lone *lone = lones.items; lone < lones.items + lones.count; lone++) {
            if (lone->side != side || lone->is_taken || lone->caller == NO_ID)
                continue;
            struct lone *successor = side == BEFORE ? find_successor(&lones, lone) : NULL;
            if (successor)
                successor->is_taken = true;
            if (successor || is_in_caller(study, lone))
                *VECTOR_PUSH(moves) = (struct move){
                    successor        ? MOVE_RENAMED
                    : side == BEFORE ? MOVE_INLINED
                                     : MOVE_OUTLINED,
                    lone->function, successor ? successor->function : NO_ID, lone->caller,
                    study->functions.list.items[lone->function].total[side]};
        }
    }
    qsort(VECTOR_RESERVE(moves, 0), moves.count, sizeof *moves.items, compare_moves);
    free(lones.items);
    return moves;
}
