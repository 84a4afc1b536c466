/* The stack log, against a profile that gets the same stacks. */
#include <stdlib.h>

#include "lib/profile/stack_order.h"
#include "lib/stack_log/log_sort.h"
#include "lib/stack_log/stack_logger.h"
#include "tests/support/support.h"

enum { DEEPEST = 40, THREADS = 5 };

struct both {
    struct profile profile;
    struct stack_logger logger;
};

static void add_to_both(struct both *both, uint32_t *frames, uint32_t depth, weight_t weight,
                        uint32_t thread) {
    struct stack stack = {.frames = frames, .depth = depth, .weights[AFTER] = weight};
    assert_no_error(profile_add(&both->profile, &stack, 0));
    stack.frames++;
    stack.depth--;
    stack_logger_add(&both->logger, frames[0], &stack, thread);
}

/* Each stack goes on from a part of its thread's last one. Some threads share a lane. */
static void add_random_stacks(uint64_t *random, struct both *both, size_t count) {
    static const char *const names[] = {"read", "read64", "read!", "read~", "a", "b"};
    uint32_t frames[THREADS][DEEPEST], depths[THREADS] = {0};
    while (count--) {
        uint32_t thread = (uint32_t)random_below(random, THREADS);
        uint32_t kept = (uint32_t)random_below(random, depths[thread] + 1);
        uint32_t most = random_below(random, 2) ? MIN(3, DEEPEST - kept) : DEEPEST - kept;
        uint32_t added = (uint32_t)random_below(random, most + 1);
        depths[thread] = MAX(1, kept + added);
        for (uint32_t at = kept; at < depths[thread]; at++)
            frames[thread][at] =
                names_intern(&both->profile.names, span_of(RANDOM_ITEM(random, names)));
        /* Sums carry into the high half of a weight. */
        add_to_both(both, frames[thread], depths[thread], random_next(random),
                    thread * LOG_LANES / 2);
    }
}

static void assert_same_stacks(const struct stack_log *log, const struct stack_order *order) {
    id_list frames = {0};
    size_t at = 0;
    for (size_t i = 0; i < log->blocks.count; i++) {
        struct stack_log_reader reader = {.block = log->blocks.items[i]};
        frames.count = 0;
        for (struct logged_stack logged; stack_log_next(&reader, &logged); at++) {
            assert_true(at < order->count);
            assert_true(logged.shared < MAX(frames.count, 1) && logged.shared < logged.depth);
            const struct stack *expected = stack_order_stack(order, at);
            struct stack stack = logged_stack_expand(&logged, &frames);
            assert_int_equal(stack.depth, expected->depth);
            assert_memory_equal(stack.frames, expected->frames, stack.depth * sizeof *stack.frames);
            assert_true(stack.weights[AFTER] == expected->weights[AFTER]);
        }
    }
    assert_int_equal(at, order->count);
    free(frames.items);
}

static void check_and_free(struct both *both) {
    uint32_t *ranks = stack_token_ranks(&both->profile.names, SORT_BY_BYTES);
    struct stack_log log = stack_logger_take(&both->logger);
    struct log_merge sorted;
    struct stack_order order;
    log_sort(&log, &(struct log_order){.ranks = ranks, .workers = both->logger.workers}, &sorted);
    log = log_merge_finish(&sorted);
    stack_order_init(&order, &both->profile, SORT_BY_BYTES, 1);
    assert_same_stacks(&log, &order);
    stack_order_deinit(&order);
    stack_log_deinit(&log);
    stack_logger_deinit(&both->logger);
    profile_deinit(&both->profile);
    free(ranks);
}

TEST(a_sorted_log_equals_a_sorted_profile_on_any_number_of_workers) {
    static const size_t counts[] = {0, 1, 2, 3, 50, 5000, 20000};
    static const unsigned workers[] = {1, 2, 3, 7};
    uint64_t random = 1;
    for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
        for (size_t j = 0; j < ARRAY_SIZE(workers); j++) {
            struct both both = {.logger.workers = workers[j]};
            add_random_stacks(&random, &both, counts[i]);
            check_and_free(&both);
        }
    }
}

TEST(repeats_are_merged_before_they_take_much_memory) {
    enum { DEPTH = 1000, KINDS = 7, MEGABYTES = 80 };
    struct both both = {.logger.workers = 2};
    uint32_t frames[KINDS][DEPTH];
    for (uint32_t kind = 0; kind < KINDS; kind++)
        for (uint32_t at = 0; at < DEPTH; at++)
            frames[kind][at] = names_intern(&both.profile.names,
                                            span_head(SPAN("abcdefg"), 1 + (kind + at) % KINDS));
    for (size_t i = 0; i < (MEGABYTES << 20) / sizeof frames[0]; i++) {
        add_to_both(&both, frames[i % KINDS], DEPTH, WEIGHT_ONE, 0);
        assert_in_range(both.logger.log.memory.total, 0, 36 << 20);
    }
    check_and_free(&both);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sorted_log_equals_a_sorted_profile_on_any_number_of_workers),
        cmocka_unit_test(repeats_are_merged_before_they_take_much_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
