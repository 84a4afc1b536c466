/* The fast ways to read and to skip JFR's numbers agree with the plain one. */
#include "collapse/readers/jfr/bytes.h"
#include "tests/support/support.h"

TEST(words_and_bytes_agree) {
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char bytes[100];
        size_t size = random_below(&seed, sizeof bytes), one_end_in = 1 + random_below(&seed, 8);
        for (size_t i = 0; i < size; i++)
            bytes[i] =
                (char)(random_below(&seed, 128) | (random_below(&seed, one_end_in) ? 128 : 0));
        struct jfr_cursor plain = jfr_cursor_of((struct span){bytes, size});
        struct jfr_cursor fast = plain, skipping = plain;
        size_t count = random_below(&seed, 60);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(jfr_number(&fast), jfr_number_by_bytes(&plain));
        jfr_skip_numbers(&skipping, count);
        assert_ptr_equal(fast.at, plain.at);
        assert_ptr_equal(skipping.at, plain.at);
        assert_int_equal(fast.failed, plain.failed);
        assert_int_equal(skipping.failed, plain.failed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(words_and_bytes_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
