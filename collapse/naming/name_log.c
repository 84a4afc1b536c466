#include "collapse/naming/name_log.h"

#include <pthread.h>
#include <stdlib.h>

#include "collapse/naming/problem_tally.h"
#include "lib/profile/stack_order.h"
#include "lib/stack_log/log_sort.h"

struct job {
    struct location_names names;
    uint32_t unknown;     /* The name for a stack that is left with none. */
    pthread_mutex_t lock; /* For the pass's problems, and for the member below. */
    bool is_too_deep;
};

/* The stack of a part that was named last. */
struct named_stack {
    id_list names;
    id_list counts;   /* By depth in the log: how many names the locations before it have. */
    uint32_t depth;   /* As it went into the trie. */
    uint32_t deepest; /* Of the whole part. */
    struct problem_tally problems;
};

/* Replaces the names after the shared locations, and returns the marks of the others. */
static uint32_t name_own(const struct location_names *names, const struct logged_stack *stack,
                         struct named_stack *named) {
    uint32_t *counts = VECTOR_RESERVE(named->counts, stack->depth + 1) + stack->shared;
    uint32_t own = stack->depth - stack->shared, count = counts[0], marks = 0;
    uint32_t *to = VECTOR_RESERVE(named->names, count + own);
    for (uint32_t at = 0; at < own; counts[++at] = count) {
        uint32_t entry = names->quick[(int32_t)stack->own[at]];
        marks |= entry;
        if (!(entry & NOT_ONE_NAME)) {
            to[count++] = entry >> MARK_BITS;
            continue;
        }
        named->names.count = count;
        location_names_add(names, stack->own[at], &named->names);
        count = (uint32_t)named->names.count;
        to = VECTOR_RESERVE(named->names, count + own - at);
    }
    named->names.count = count;
    return marks;
}

static void name_stack(const struct job *job, struct named_stack *named,
                       struct logged_stack *stack) {
    uint32_t marks = name_own(&job->names, stack, named);
    problem_tally_add(&named->problems, stack, marks & HAS_PROBLEM);
    const uint32_t *names = named->names.items;
    uint32_t depth = location_names_kept(&job->names, names, (uint32_t)named->names.count);
    if (!depth) {
        names = &job->unknown;
        depth = 1;
    }
    stack->shared = MIN(named->counts.items[stack->shared], MIN(depth, named->depth) - 1);
    stack->depth = named->depth = depth;
    stack->own = names + stack->shared;
    named->deepest = MAX(named->deepest, depth);
}

static void name_part(void *context, struct stack_log_reader part, struct stack_trie *trie) {
    struct job *job = context;
    struct named_stack named = {.depth = 1};
    *VECTOR_PUSH(named.counts) = 0;
    problem_tally_init(&named.problems, job->names.pass->problems);
    for (struct logged_stack stack; stack_log_next(&part, &stack);) {
        name_stack(job, &named, &stack);
        stack_trie_add(trie, &stack);
    }
    pthread_mutex_lock(&job->lock);
    problem_tally_finish(&named.problems, job->names.pass->problems);
    job->is_too_deep |= named.deepest > MAX_FRAMES;
    pthread_mutex_unlock(&job->lock);
    free(named.names.items);
    free(named.counts.items);
}

void named_log_deinit(struct named_log *named) {
    log_merge_deinit(&named->stacks);
    free(named->ranks);
    named->ranks = NULL;
}

struct error *name_log(const struct naming_pass *pass, struct stack_log *log,
                       struct names *interned, struct named_log *named) {
    struct job job = {.unknown = names_intern(interned, SPAN("[unknown]")),
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    location_names_init(&job.names, pass, interned);
    named->ranks = stack_token_ranks(interned, SORT_BY_BYTES);
    struct log_order order = {
        .ranks = named->ranks, .translate = name_part, .context = &job, .workers = pass->workers};
    log_sort(log, &order, &named->stacks);
    location_names_deinit(&job.names);
    return job.is_too_deep ? profile_depth_error() : NULL;
}

struct error *named_log_move(struct named_log *named, struct profile *profile) {
    profile->totals[AFTER] = 0;
    struct stack_log log = log_merge_finish(&named->stacks);
    struct stack_log_reader reader = stack_log_read(&log);
    struct error *error = NULL;
    id_list frames = {0};
    for (struct logged_stack logged; !error && stack_log_next(&reader, &logged);) {
        struct stack stack = logged_stack_expand(&logged, &frames);
        error = profile_add(profile, &stack, 0);
    }
    free(frames.items);
    stack_log_deinit(&log);
    return error;
}
