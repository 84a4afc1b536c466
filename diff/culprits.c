/*
 * Each round finds one culprit and drops its stacks. It starts at the function that holds much of
 * the growth and little of the old weight, or at the root if all grew alike. From there it goes
 * down for as long as one callee has most of that growth. It goes by function and not by path, so
 * it finds a function that has many callers, or a caller that was renamed.
 */
#include "diff/culprits.h"

#include <math.h>
#include <stdlib.h>

#include "diff/calls.h"

/* A culprit explains at least this part of the growth. */
static const double LEAST_PART = 0.15;

/* A callee, or a path, with this part of a function's growth stands for all of it. */
static const double MOST = 0.8;

/* A function stands out if it is this many standard deviations above the rate of the whole. */
static const double DEVIATIONS = 2.5;

struct search {
    struct calls calls;
    struct function_sum *sums; /* By function, over the stacks that are left. */
    uint32_t count;            /* Of functions. */
    double sample_weight;
    const struct against_rest *rest; /* If it is not NULL, it says which functions changed. */
    bool has_waits;
    double before; /* The total. */
    double growth; /* Of the total, or of the function that grew most if others shrank. */
};

/* A stack under the function that the descent has reached, and the position of its callee. */
struct cursor {
    const struct call_stack *stack;
    uint32_t next;
};

typedef VECTOR(struct cursor) cursor_list;

static bool has_changed(const struct against_rest *rest, uint32_t id, bool is_reversed) {
    struct rest_change change = rest->by_function[id].total;
    return change.is_beyond_noise && change.has_rest && (change.amount < 0) == is_reversed;
}

/* Every wait ends in the scheduler, so naming that would explain nothing. */
static bool can_be_blamed(const struct search *search, uint32_t id) {
    const struct function *function = &search->calls.functions->list.items[id];
    if (search->rest && !has_changed(search->rest, id, search->calls.view.is_reversed))
        return false;
    return function->kind != FRAME_UNKNOWN && function->kind != FRAME_WAIT &&
           !(search->has_waits && function->space == IN_KERNEL);
}

/* The function that grew most beyond TIMES the rate of the whole, or NO_ID if none stands out. */
static uint32_t find_outstanding(const struct search *search, double times) {
    double factor = search->before > 0 ? 1 + times * search->growth / search->before : 1;
    double most = LEAST_PART * search->growth;
    uint32_t best = NO_ID;
    for (uint32_t id = 0; id < search->count; id++) {
        const double *weights = search->sums[id].weights;
        double excess = weights[AFTER] - factor * weights[BEFORE];
        double variance =
            search->sample_weight * (weights[AFTER] + factor * factor * weights[BEFORE]);
        if (excess > most && excess > DEVIATIONS * sqrt(variance) && can_be_blamed(search, id)) {
            most = excess;
            best = id;
        }
    }
    return best;
}

/*
 * Of the functions that explain the growth about as well as BEST, the one nearest the root. When a
 * function runs more often, a leaf that all its helpers share grows just as much.
 */
static uint32_t find_outermost(const struct search *search, uint32_t best) {
    const double *weights = search->sums[best].weights, growth = growth_of(weights);
    for (uint32_t id = 0; id < search->count; id++) {
        const struct function_sum *sum = &search->sums[id];
        if (growth_of(sum->weights) >= 0.9 * growth &&
            sum->weights[BEFORE] <= weights[BEFORE] / MOST &&
            sum->depth < search->sums[best].depth && can_be_blamed(search, id))
            best = id;
    }
    return best;
}

static uint32_t find_start(const struct search *search) {
    /* The highest rate comes first, so that two culprits are not taken for their common caller. */
    static const double rates[] = {4, 2, 1, 0};
    /* A function that changed against the rest needs no rate. */
    for (size_t i = 0; i < ARRAY_SIZE(rates) - !search->rest; i++) {
        uint32_t best = find_outstanding(search, rates[i]);
        if (best != NO_ID)
            return find_outermost(search, best);
    }
    return NO_ID;
}

/* The callee that grew most, if by at least LEAST. GROWTHS is by function, and stays all zeros. */
static uint32_t find_callee(const struct search *search, const cursor_list *cursors, double least,
                            double *growths) {
    const struct cursor *end = cursors->items + cursors->count;
    for (const struct cursor *cursor = cursors->items; cursor < end; cursor++)
        growths[cursor->stack->functions[cursor->next]] += growth_of(cursor->stack->weights);
    uint32_t best = NO_ID;
    for (const struct cursor *cursor = cursors->items; cursor < end; cursor++) {
        uint32_t callee = cursor->stack->functions[cursor->next];
        /* A callee that only moved here from another caller has not grown. */
        double growth = fmin(growths[callee], growth_of(search->sums[callee].weights));
        growths[callee] = 0;
        if (growth >= least) {
            least = growth;
            best = callee;
        }
    }
    return best;
}

static void enter(cursor_list *cursors, uint32_t callee) {
    size_t kept = 0;
    for (size_t i = 0; i < cursors->count; i++) {
        struct cursor cursor = cursors->items[i];
        if (cursor.stack->functions[cursor.next++] == callee && cursor.next < cursor.stack->depth)
            cursors->items[kept++] = cursor;
    }
    cursors->count = kept;
}

/* The deepest function that has most of GROWTH, from FUNCTION on. NO_ID stands for the root. */
static uint32_t descend(const struct search *search, uint32_t function, double growth) {
    cursor_list cursors = {0};
    VECTOR_RESERVE(cursors, 0);
    for (size_t i = 0; i < search->calls.stacks.count; i++) {
        const struct call_stack *stack = &search->calls.stacks.items[i];
        uint32_t next = function == NO_ID ? 0 : call_stack_find(stack, function) + 1;
        if (next < stack->depth)
            *VECTOR_PUSH(cursors) = (struct cursor){.stack = stack, .next = next};
    }
    double *growths = xcalloc(search->count, sizeof *growths);
    for (uint32_t callee;
         (callee = find_callee(search, &cursors, MOST * growth, growths)) != NO_ID;) {
        function = can_be_blamed(search, callee) ? callee : function;
        enter(&cursors, callee);
    }
    free(growths);
    free(cursors.items);
    return function;
}

static void find_path(struct culprit *culprit, const struct calls *calls, uint32_t function) {
    struct names paths = {0}; /* Each is the bytes of a list of functions. */
    VECTOR(double) growths = {0};
    VECTOR_RESERVE(growths, 0);
    for (size_t i = 0; i < calls->stacks.count; i++) {
        const struct call_stack *stack = &calls->stacks.items[i];
        size_t depth = call_stack_find(stack, function) + 1;
        if (depth > stack->depth)
            continue;
        uint32_t id = names_intern(
            &paths, (struct span){(const char *)stack->functions, depth * sizeof(uint32_t)});
        if (id >= growths.count)
            *VECTOR_PUSH(growths) = 0;
        growths.items[id] += growth_of(stack->weights);
    }
    double most = 0;
    for (uint32_t id = 0; id < names_count(&paths); id++) {
        if (growths.items[id] <= most)
            continue;
        most = growths.items[id];
        struct span path = names_get(&paths, id);
        culprit->path.count = path.size / sizeof(uint32_t);
        memcpy(VECTOR_RESERVE(culprit->path, culprit->path.count), path.data, path.size);
    }
    culprit->has_more_paths = most < MOST * culprit->growth;
    free(growths.items);
    names_deinit(&paths);
}

static struct culprit describe(const struct search *search, uint32_t id) {
    const struct function *function = &search->calls.functions->list.items[id];
    struct culprit culprit = {.function = function, .growth = growth_of(search->sums[id].weights)};
    double weights[SIDES];
    call_view_apply(search->calls.view, function->total[BEFORE], function->total[AFTER], weights);
    double whole = growth_of(weights);
    bool is_part = fabs(whole - culprit.growth) > culprit.growth / 20;
    culprit.replaces = is_part && weights[BEFORE] == 0 && search->sums[id].weights[BEFORE] > 0;
    culprit.overlaps = is_part && !culprit.replaces;
    find_path(&culprit, &search->calls, id);
    return culprit;
}

static void insert(struct culprits *culprits, struct culprit culprit) {
    size_t at = culprits->count++;
    for (; at && culprits->items[at - 1].growth < culprit.growth; at--)
        culprits->items[at] = culprits->items[at - 1];
    culprits->items[at] = culprit;
}

static void find_all(struct culprits *culprits, struct search *search) {
    double unexplained = search->growth;
    while (culprits->count < MOST_CULPRITS) {
        calls_sum(&search->calls, search->sums);
        for (uint32_t id = 0; !culprits->count && id < search->count; id++)
            search->growth = fmax(search->growth, growth_of(search->sums[id].weights));
        uint32_t found = find_start(search);
        if (found != NO_ID)
            found = descend(search, found, growth_of(search->sums[found].weights));
        else if (!search->rest && unexplained >= (culprits->count ? search->growth / 3 : 0))
            found = descend(search, NO_ID, unexplained);
        if (found == NO_ID)
            return;
        insert(culprits, describe(search, found));
        unexplained -= growth_of(search->sums[found].weights);
        calls_drop(&search->calls, found);
    }
}

void culprits_init(struct culprits *culprits, const struct study *study, bool is_reversed) {
    const struct profile *profile = &study->comparison->profile;
    const struct functions *functions = &study->functions;
    *culprits = (struct culprits){0};
    for (uint32_t id = 0; study->rest.by_function && id < functions->list.count; id++)
        culprits->are_against_rest |= has_changed(&study->rest, id, is_reversed);
    struct call_view view = {is_reversed, culprits->are_against_rest ? study->rest.after_speed : 1};
    double totals[SIDES];
    call_view_apply(view, profile_total(profile, BEFORE), profile_total(profile, AFTER), totals);
    culprits->growth = growth_of(totals);
    if (culprits->growth <= 0 && !culprits->are_against_rest)
        return;
    struct search search = {
        .sums = xcalloc(functions->list.count, sizeof *search.sums),
        .count = (uint32_t)functions->list.count,
        .sample_weight = culprits->are_against_rest
                             ? 0
                             : study->sample_weight / (double)study->comparison->run_counts[AFTER],
        .rest = culprits->are_against_rest ? &study->rest : NULL,
        .has_waits = measure_has_waits(profile_measure(profile, AFTER)),
        .before = totals[BEFORE],
        .growth = culprits->growth,
    };
    calls_init(&search.calls, profile, functions, view);
    find_all(culprits, &search);
    calls_deinit(&search.calls);
    free(search.sums);
}

void culprits_deinit(struct culprits *culprits) {
    for (size_t i = 0; i < culprits->count; i++)
        free(culprits->items[i].path.items);
}
