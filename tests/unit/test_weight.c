#include "lib/profile/weight.h"
#include "tests/support/support.h"

static void check(const char *text, enum weight_syntax syntax, const char *expected) {
    weight_t weight = 0;
    struct buffer out = {0};
    assert_int_equal(weight_parse(span_of(text), &weight), syntax);
    weight_format_grouped(&out, weight);
    assert_span_equal(buffer_span(&out), expected);
    buffer_deinit(&out);
}

TEST(numbers_are_exact) {
    check("18446744073709551615", WEIGHT_EXACT, "18,446,744,073,709,551,615");
    check("1000.000001", WEIGHT_EXACT, "1,000.000001");
    check("4e+01", WEIGHT_EXACT, "40");
    check("1.25E3", WEIGHT_EXACT, "1,250");
    check("25e-2", WEIGHT_EXACT, "0.25");
    check("7.", WEIGHT_EXACT, "7");
    check(".5", WEIGHT_EXACT, "0.5");
    check("0.1000000000", WEIGHT_EXACT, "0.1");
}

TEST(a_seventh_decimal_is_rounded) {
    check("0.0000015", WEIGHT_ROUNDED, "0.000002");
    check("0.9999999", WEIGHT_ROUNDED, "1");
    check("9e-999", WEIGHT_ROUNDED, "0");
}

TEST(other_words_are_no_numbers) {
    const char *words[] = {"",   ".",   "-1",   "1,000",  "1.2.3", "e5",
                           "1e", "1e+", "0x10", "4e1234", "nan"};
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        check(words[i], WEIGHT_INVALID, "0");
}

TEST(sums_stop_at_the_limit) {
    weight_t sum = WEIGHT_MAX - 1, huge;
    assert_no_error(weight_add(&sum, 1));
    assert_error(weight_add(&sum, 1), "2^64-1");
    assert_true(sum == WEIGHT_MAX);
    assert_int_equal(weight_parse(SPAN("9e999"), &huge), WEIGHT_EXACT);
    assert_true(huge > WEIGHT_MAX);
}

TEST(scaling_does_not_overflow) {
    assert_true(weight_scale(WEIGHT_MAX / 3, WEIGHT_MAX, WEIGHT_MAX) == WEIGHT_MAX / 3);
    assert_true(weight_scale(WEIGHT_MAX / 5, WEIGHT_MAX / 3, WEIGHT_MAX) == WEIGHT_MAX / 15);
    assert_true(weight_scale(1, 10, 3) == 3);
}

TEST(division_is_the_same_below_and_above_64_bits) {
    const weight_t weights[] = {
        1, 7, WEIGHT_ONE, INT64_MAX, UINT64_MAX, (weight_t)UINT64_MAX + 1, WEIGHT_MAX, -3};
    for (size_t i = 0; i < ARRAY_SIZE(weights); i++)
        for (size_t j = 0; j < ARRAY_SIZE(weights); j++)
            assert_true(weight_divide(weights[i], weights[j]) == weights[i] / weights[j]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_exact),
        cmocka_unit_test(a_seventh_decimal_is_rounded),
        cmocka_unit_test(other_words_are_no_numbers),
        cmocka_unit_test(sums_stop_at_the_limit),
        cmocka_unit_test(scaling_does_not_overflow),
        cmocka_unit_test(division_is_the_same_below_and_above_64_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
