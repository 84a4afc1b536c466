/* The sorts and ordered look-ups, each against a plain way to the same result. */
#include <stdlib.h>

#include "collapse/readers/perf_data/file/record_merge.h"
#include "collapse/symbols/elf/symbol_table.h"
#include "lib/base/sort.h"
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

TEST(the_last_symbol_is_reused_only_where_it_holds) {
    static const char *const names[] = {"a", "_a", "bb", "ccc"};
    uint64_t random = 3;
    for (int turn = 0; turn < 200; turn++) {
        struct symbol_table table = {0};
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
        }
        symbol_table_deinit(&table);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_by_key_is_stable_at_any_length_and_item_size),
        cmocka_unit_test(records_come_out_by_time_and_then_as_they_went_in),

        cmocka_unit_test(the_last_symbol_is_reused_only_where_it_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
