#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collapse/readers/perf_data/file/blocks.h"
#include "tests/support/support.h"

/* The file needs three mappings. Each record has its offset at both ends, and holes between. */
enum { RECORD_SIZE = 50001, RECORDS = 1400, FILE_SIZE = RECORD_SIZE * RECORDS };
enum { LAST_WORD = RECORD_SIZE - sizeof(uint64_t) };

static FILE *write_records(void) {
    FILE *file = tmpfile();
    assert_non_null(file);
    for (uint64_t at = 0; at < FILE_SIZE; at += RECORD_SIZE) {
        assert_int_equal(pwrite(fileno(file), &at, sizeof at, (off_t)at), sizeof at);
        assert_int_equal(pwrite(fileno(file), &at, sizeof at, (off_t)(at + LAST_WORD)), sizeof at);
    }
    return file;
}

static void assert_record(const char *record, uint64_t offset) {
    assert_memory_equal(record, &offset, sizeof offset);
    assert_memory_equal(record + LAST_WORD, &offset, sizeof offset);
}

static size_t count_mappings(const struct block_pool *pool) {
    size_t count = 0;
    for (size_t i = 0; i < pool->all.count; i++)
        count += pool->all.items[i]->is_mapping;
    return count;
}

struct walk {
    FILE *file;
    struct block_pool pool;
    struct window window;
    page_tasks tasks;
    uint64_t offset;
};

static void run_waiting_tasks(struct walk *walk) {
    block_pool_take_tasks(&walk->pool, &walk->tasks);
    page_tasks_run(&walk->tasks);
}

static const char *take_record(struct walk *walk) {
    while (window_bytes(&walk->window).size < RECORD_SIZE) {
        size_t gained =
            window_map(&walk->window, &walk->pool, fileno(walk->file), walk->offset, UINT64_MAX);
        assert_int_not_equal(gained, 0);
        walk->offset += gained;
    }
    const char *record = window_bytes(&walk->window).data;
    walk->window.taken += RECORD_SIZE;
    return record;
}

static void finish(struct walk *walk) {
    assert_int_equal(walk->offset, FILE_SIZE);
    block_pool_deinit(&walk->pool);
    free(walk->tasks.items);
    fclose(walk->file);
}

TEST(a_record_is_whole_across_mappings_and_stays_while_it_has_a_user) {
    struct walk walk = {.file = write_records()};
    const char *first = take_record(&walk);
    struct block *held = walk.window.block;
    held->users++;
    for (uint64_t i = 1; i < RECORDS; i++) {
        const char *record = take_record(&walk);
        run_waiting_tasks(&walk);
        assert_record(record, i * RECORD_SIZE);
    }
    assert_record(first, 0);
    assert_int_equal(count_mappings(&walk.pool), 2);
    block_release(&walk.pool, held);
    run_waiting_tasks(&walk);
    run_waiting_tasks(&walk);
    assert_int_equal(count_mappings(&walk.pool), 1);
    finish(&walk);
}

/* Otherwise a slow thread would drop the pages of whatever had taken the mapping's place. */
TEST(a_mapping_stays_until_its_tasks_are_handed_back) {
    struct walk walk = {.file = write_records()};
    page_tasks slow = {0};
    for (uint64_t i = 0; i < RECORDS; i++) {
        take_record(&walk);
        if (walk.pool.tasks.count && !slow.count)
            block_pool_take_tasks(&walk.pool, &slow);
        run_waiting_tasks(&walk);
    }
    assert_int_equal(count_mappings(&walk.pool), 2);
    assert_record(slow.items[0].pages.data, 0);
    block_pool_take_tasks(&walk.pool, &slow);
    assert_int_equal(count_mappings(&walk.pool), 1);
    free(slow.items);
    finish(&walk);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_is_whole_across_mappings_and_stays_while_it_has_a_user),
        cmocka_unit_test(a_mapping_stays_until_its_tasks_are_handed_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
