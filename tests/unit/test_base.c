/* Allocation and numbers, where they have more than one path. */
#include <ctype.h>
#include <stdlib.h>

#include "lib/base/names.h"
#include "tests/support/support.h"

TEST(a_block_keeps_its_contents_as_it_grows_through_all_sizes) {
    enum { STEP = 4099 };
    char *block = NULL;
    for (size_t old = 0, size = 1000; size < 32 * HUGE_PAGE; old = size, size += size / 2) {
        block = xreallocarray(block, size, 1);
        for (size_t at = 0; at < size; at += STEP) {
            if (at < old)
                assert_int_equal(block[at], (char)(at / STEP));
            block[at] = (char)(at / STEP);
        }
    }
    free(block);
}

TEST(each_byte_at_each_place_of_a_hexadecimal_number_reads_as_strtoull_has_it) {
    for (size_t size = 1; size <= 16; size++)
        for (size_t at = 0; at < size; at++)
            for (int byte = 0; byte < 256; byte++) {
                char text[] = "9aF1c3E5b7D92f40";
                text[size] = '\0';
                text[at] = (char)byte;
                uint64_t value = 0;
                assert_int_equal(span_to_hex((struct span){text, size}, &value), !!isxdigit(byte));
                assert_int_equal(value, isxdigit(byte) ? strtoull(text, NULL, 16) : 0);
            }
}

TEST(a_search_finds_what_memmem_does) {
    uint64_t random = 1;
    for (int round = 0; round < 20000; round++) {
        char bytes[70];
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = (char)('a' + random_below(&random, 3));
        struct span text = {bytes, 1 + random_below(&random, 64)};
        struct span part = {bytes + 64, random_below(&random, 6)};
        assert_ptr_equal(span_search(text, part),
                         memmem(text.data, text.size, part.data, part.size));
    }
}

TEST(names_are_sorted_by_their_bytes) {
    uint64_t random = 1;
    struct names names = {0};
    while (names_count(&names) < 5000) {
        char bytes[40] = {0};
        for (size_t at = random_below(&random, sizeof bytes); at < sizeof bytes; at++)
            bytes[at] = "\0a\xff"[random_below(&random, 3)];
        names_intern(&names, (struct span){bytes, random_below(&random, sizeof bytes)});
    }
    uint32_t *ids = names_sorted(&names);
    for (uint32_t i = 1; i < names_count(&names); i++)
        assert_true(span_compare(names_get(&names, ids[i - 1]), names_get(&names, ids[i])) < 0);
    free(ids);
    names_deinit(&names);
}

TEST(a_shared_end_stops_at_the_last_difference) {
    char a[100], b[90];
    for (size_t shared = 0; shared < sizeof b; shared++) {
        memset(a, 'x', sizeof a);
        memset(b, 'x', sizeof b);
        b[sizeof b - 1 - shared] = 'y';
        for (size_t size = 0; size <= sizeof b; size++) {
            struct span end = {.data = b + sizeof b - size, .size = size};
            assert_int_equal(span_shared_end((struct span){a, sizeof a}, end), MIN(shared, size));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_keeps_its_contents_as_it_grows_through_all_sizes),
        cmocka_unit_test(each_byte_at_each_place_of_a_hexadecimal_number_reads_as_strtoull_has_it),
        cmocka_unit_test(a_search_finds_what_memmem_does),
        cmocka_unit_test(names_are_sorted_by_their_bytes),
        cmocka_unit_test(a_shared_end_stops_at_the_last_difference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
