#include <stdlib.h>

#include "lib/profile/pattern.h"
#include "tests/support/support.h"

/* Long names are matched by a rewritten pattern, which must give what the pattern itself gives. */
TEST(a_long_name_matches_as_a_short_one_does) {
    static const char *const patterns[] = {
        "x.*y",  "^a|b$", "(a|b)c|^d", "[|(]a|^b", "[]|]a",    "[^]|]b$", "[[:digit:]|]x",
        "a\\|b", "a)|^b", "(.)\\1",    "a|",       "(^a|b$)c", "\\<ab",   "[[.].]|]a",
    };
    uint64_t random = 0;
    struct names names = {0};
    struct buffer name = {0};
    /* The same two ends, around a short and a long middle that no pattern tells apart. */
    for (int i = 0; i < 500; i++) {
        char ends[6];
        for (size_t at = 0; at < sizeof ends; at++)
            ends[at] = "abcdxy|()]1"[random_below(&random, 11)];
        for (int repeats = 2; repeats <= 600; repeats += 598, name.size = 0) {
            buffer_add(&name, (struct span){ends, 3});
            for (int at = 0; at < repeats; at++)
                buffer_add_string(&name, "-=");
            buffer_add(&name, (struct span){ends + 3, 3});
            names_intern(&names, buffer_span(&name));
        }
    }
    for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
        bool *matches;
        size_t found = 0;
        string_list list = {.items = (const char **)&patterns[i], .count = 1};
        assert_no_error(pattern_match("--hide", &list, &names, NULL, &matches));
        for (uint32_t id = 0; id < names_count(&names); found += matches[id], id += 2)
            if (matches[id] != matches[id + 1])
                fail_msg("%s on %s", patterns[i], names_get(&names, id).data);
        assert_true(found > 0);
        free(matches);
    }
    buffer_deinit(&name);
    names_deinit(&names);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_long_name_matches_as_a_short_one_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
