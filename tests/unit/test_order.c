/* The sorts and ordered look-ups, each against a plain way to the same result. */
#include <stdlib.h>

#include "collapse/readers/perf_data/file/record_merge.h"
#include "collapse/symbols/elf/symbol_table.h"
#include "lib/base/sort.h"
#include "lib/profile/stack_order.h"
#include "tests/support/support.h"

/* Each item is its key, and then its first position in all other words. */
static void check_sort(uint64_t *random, size_t count, size_t words, uint64_t mask) {
    uint64_t *items = xcalloc(count, words * sizeof *items), *keys = xcalloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        items[i * words] = keys[i] = random_next(random) & mask;
        for (size_t word = 1; word < words; word++)
            items[i * words + word] = i;
    }
    sort_by_key(items, count, words * sizeof *items);
    for (size_t i = 0; i < count; i++) {
        const uint64_t *item = items + i * words;
        assert_int_equal(item[0], keys[item[words - 1]]);
        if (i)
            assert_true(*(item - words) < item[0] ||
                        (*(item - words) == item[0] && item[-1] < item[1]));
    }
    free(keys);
    free(items);
}

TEST(sorting_by_key_is_stable_at_any_length_and_item_size) {
    static const size_t counts[] = {0, 1, 2, 24, 25, 300, 5000};
    static const uint64_t masks[] = {1, 0xff00, 0x8000000100000003, UINT64_MAX};
    uint64_t random = 1;
    for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
        for (size_t j = 0; j < ARRAY_SIZE(masks); j++)
            for (size_t words = 2; words <= 3; words++)
                check_sort(&random, counts[i], words, masks[j]);
}

/* Each record's offset is its position in the file. No round has one older than its LIMIT. */
TEST(records_come_out_by_time_and_then_as_they_went_in) {
    enum { ROUNDS = 40, RECORDS = 50, STEP = 10 };
    uint64_t random = 4, offset = 0;
    struct record_merge merge = {0};
    record_list round = {0}, out = {0};
    for (uint64_t limit = 0; limit < ROUNDS * STEP; limit += STEP) {
        for (round.count = 0; round.count < RECORDS;)
            *VECTOR_PUSH(round) = (struct timed_record){
                .order = limit + random_below(&random, 3 * STEP), .offset = offset++};
        record_merge_add(&merge, &round);
        while (record_merge_take(&merge, limit + STEP, &out))
            assert_true(VECTOR_LAST(out).order <= limit + STEP);
    }
    while (record_merge_take(&merge, UINT64_MAX, &out))
        continue;
    assert_int_equal(out.count, ROUNDS * RECORDS);
    for (const struct timed_record *at = out.items + 1; at < out.items + out.count; at++)
        assert_true(at[-1].order < at->order ||
                    (at[-1].order == at->order && at[-1].offset < at->offset));
    record_merge_deinit(&merge);
    free(round.items);
    free(out.items);
}

/* Each stack goes on from a part of the one before. Those of different groups may be equal. */
static void add_random_stacks(uint64_t *random, struct profile *profile, size_t count) {
    static const char *const names[] = {"read", "read64", "read!", "read~", "a", "b"};
    uint32_t frames[40];
    struct stack stack = {.frames = frames, .weights[AFTER] = WEIGHT_ONE};
    while (count--) {
        uint32_t kept = (uint32_t)random_below(random, stack.depth + 1);
        stack.depth = MAX(1, kept + (uint32_t)random_below(random, ARRAY_SIZE(frames) - kept));
        for (uint32_t at = kept; at < stack.depth; at++)
            frames[at] = names_intern(&profile->names, span_of(RANDOM_ITEM(random, names)));
        stack.group = (uint32_t)random_below(random, 2);
        assert_no_error(profile_add(profile, &stack, 0));
    }
}

static struct span spell(struct buffer *text, const struct stack_order *order, size_t at,
                         char separator) {
    const struct stack *stack = stack_order_stack(order, at);
    text->size = 0;
    for (uint32_t i = 0; i < stack->depth; i++) {
        buffer_add(text, names_get(&order->profile->names, stack->frames[i]));
        buffer_add_char(text, separator);
    }
    return span_head(buffer_span(text), text->size - 1);
}

static void check_order(const struct stack_order *order, enum sort_key key) {
    /* With a separator that is below all bytes, byte order goes frame by frame. */
    char separator = key == SORT_BY_BYTES ? ';' : '\0';
    struct buffer left = {0}, right = {0};
    assert_int_equal(order->items[0].shared, 0);
    for (size_t at = 1; at < order->count; at++) {
        int sign = span_compare(spell(&left, order, at - 1, separator),
                                spell(&right, order, at, separator));
        assert_true(sign < 0 || (!sign && order->items[at - 1].id < order->items[at].id));
        uint32_t shared =
            stack_shared_depth(stack_order_stack(order, at - 1), stack_order_stack(order, at), 0);
        assert_in_range(shared, order->items[at].shared,
                        order->items[at].shared + (key == SORT_BY_BYTES));
    }
    buffer_deinit(&left);
    buffer_deinit(&right);
}

TEST(stacks_are_ordered_and_know_what_they_share) {
    static const size_t counts[] = {1, 2, 3, 50, 9000};
    uint64_t random = 2;
    for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
        struct profile profile = {0};
        add_random_stacks(&random, &profile, counts[i]);
        for (unsigned turn = 0; turn < 4; turn++) {
            enum sort_key key = turn % 2 ? SORT_BY_BYTES : SORT_BY_NAME;
            struct stack_order order;
            stack_order_init(&order, &profile, key, turn < 2 ? 1 : 3);
            assert_int_equal(order.count, profile.stacks.count);
            check_order(&order, key);
            stack_order_deinit(&order);
        }
        profile_deinit(&profile);
    }
}

TEST(the_last_symbol_is_reused_only_where_it_holds) {
    static const char *const names[] = {"a", "_a", "bb", "ccc"};
    uint64_t random = 3;
    for (int turn = 0; turn < 200; turn++) {
        struct symbol_table table = {.latest_wins = turn % 2};
        for (int i = 0; i < 12; i++)
            symbol_table_add(&table, RANDOM_ITEM(&random, names), 4 * random_below(&random, 20),
                             random_below(&random, 20), (enum binding)random_below(&random, 3));
        symbol_table_finish(&table, UINT64_MAX);
        struct last_symbol last = {0};
        for (uint64_t i = 0; i < 200; i++) {
            uint64_t address = i < 100 ? i : random_below(&random, 100);
            struct symbol plain = symbol_table_find(&table, address);
            struct symbol quick = symbol_table_find_next(&table, address, &last);
            assert_ptr_equal(quick.name, plain.name);
            assert_int_equal(quick.start, plain.start);
            assert_int_equal(quick.is_reused, plain.is_reused);
        }
        symbol_table_deinit(&table);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_by_key_is_stable_at_any_length_and_item_size),
        cmocka_unit_test(records_come_out_by_time_and_then_as_they_went_in),
        cmocka_unit_test(stacks_are_ordered_and_know_what_they_share),
        cmocka_unit_test(the_last_symbol_is_reused_only_where_it_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
