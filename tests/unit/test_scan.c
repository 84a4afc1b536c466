#include <ctype.h>
#include <stdlib.h>

#include "lib/base/scan.h"
#include "tests/support/support.h"

TEST(each_scan_finds_a_difference_anywhere) {
    char a[450], b[450];
    for (size_t at = 0; at < sizeof a; at++) {
        memset(a, 'x', sizeof a);
        memset(b, 'x', sizeof b);
        b[at] = 'y';
        for (size_t size = 0; size <= sizeof a; size++) {
            assert_int_equal(scan_shared(a, b, size), MIN(at, size));
            assert_int_equal(scan_shared_portable(a, b, size), MIN(at, size));
            size_t after = MIN(sizeof a - 1 - at, size);
            assert_int_equal(scan_shared_back(a + sizeof a, b + sizeof b, size), after);
            assert_int_equal(scan_shared_back_portable(a + sizeof a, b + sizeof b, size), after);
        }
    }
}

TEST(line_ends_are_found_at_any_density) {
    char text[300];
    uint32_t ends[sizeof text], portable[sizeof text];
    for (size_t step = 1; step < 140; step++) {
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = (i + 1) % step ? 'x' : '\n';
        for (size_t from = 0; from <= sizeof text; from += 7) {
            size_t to = sizeof text - step % 5 * (from < 200), count = to / step - from / step;
            assert_int_equal(scan_line_ends(text, from, to, ends), count);
            assert_int_equal(scan_line_ends_portable(text, from, to, portable), count);
            for (size_t i = 0; i < count; i++) {
                assert_int_equal(ends[i], (from / step + 1 + i) * step);
                assert_int_equal(portable[i], ends[i]);
            }
        }
    }
}

TEST(hexadecimal_digits_are_read_and_any_other_byte_is_refused) {
    for (size_t at = 0; at < SCAN_DIGITS; at++) {
        for (int byte = 0; byte < 256; byte++) {
            char digits[] = "0123456789abcDEF";
            digits[at] = (char)byte;
            bool valid = isxdigit(byte);
            uint64_t expected = valid ? strtoull(digits, NULL, 16) : 7, value = 7, portable = 7;
            assert_int_equal(scan_hex(digits, &value), valid);
            assert_int_equal(scan_hex_portable(digits, &portable), valid);
            assert_int_equal(value, expected);
            assert_int_equal(portable, expected);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_scan_finds_a_difference_anywhere),
        cmocka_unit_test(line_ends_are_found_at_any_density),
        cmocka_unit_test(hexadecimal_digits_are_read_and_any_other_byte_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
