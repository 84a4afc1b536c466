#include <regex.h>
#include <stdlib.h>

#include "lib/regex/regex.h"
#include "tests/support/support.h"

static struct regex *create(const char *pattern) {
    struct regex *regex;
    assert_no_error(regex_create(&regex, span_of(pattern), REGEX_EXTENDED, pattern));
    return regex;
}

/* Returns whether there is a match. */
static bool compare(struct regex *ours, const regex_t *theirs, const char *pattern,
                    const char *text) {
    regmatch_t expected;
    struct span groups[REGEX_GROUPS];
    bool found = regexec(theirs, text, 1, &expected, 0) == 0, matches;
    assert_no_error(regex_test(ours, span_of(text), &matches));
    assert_no_error(regex_find(ours, span_of(text), 0, groups));
    if (matches != found || (groups[0].data != NULL) != found ||
        (found &&
         (groups[0].data != text + expected.rm_so || span_end(groups[0]) != text + expected.rm_eo)))
        fail_msg("%s on %s", pattern, text);
    return found;
}

/* Anchors stay outside groups, as glibc loses them when it repeats a group. */
TEST(random_patterns_are_valid_and_match_as_in_the_c_library) {
    static const char *const starts[] = {"", "", "", "^", "\\<", "\\b", "\\`"};
    static const char *const ends[] = {"", "", "", "$", "\\>", "\\b", "\\'"};
    static const char *const parts[] = {
        "a",      "a",     "b",        "ab",      ".",     "(",     "(",    ")",    ")",
        "|",      "*",     "+",        "?",       "{2}",   "{,2}",  "{1,}", "{",    "}",
        "(a|ab)", "(a*b)", "[\\d]",    "[]a]",    "[^]b]", "[a-]",  "]",    "\\d",  "\\w",
        "\\W",    "\\(",   "[[.].]1]", "[[=a=]]", "\xe9",  "[:a:]", "\\.",  "(b?)", "[[:alpha:]]"};
    uint64_t random = 0;
    size_t found = 0, refused = 0;
    struct buffer pattern = {0};
    for (int i = 0; i < 20000; i++, pattern.size = 0) {
        buffer_add_string(&pattern, RANDOM_ITEM(&random, starts));
        for (uint64_t left = 1 + random_below(&random, 6); left--;)
            buffer_add_string(&pattern, RANDOM_ITEM(&random, parts));
        buffer_add_string(&pattern, RANDOM_ITEM(&random, ends));
        regex_t theirs;
        struct regex *ours;
        struct error *error = regex_create(&ours, buffer_span(&pattern), REGEX_EXTENDED, "it");
        if ((regcomp(&theirs, buffer_string(&pattern), REG_EXTENDED) != 0) != (error != NULL))
            fail_msg("%s: %s", pattern.data, error ? error->message : "taken");
        for (int texts = 0; texts < 20 && !error; texts++) {
            char text[9] = {0};
            for (uint64_t at = random_below(&random, sizeof text); at--;)
                text[at] = "aaaabbbd1\\])}:-\xe9"[random_below(&random, 16)];
            found += compare(ours, &theirs, pattern.data, text);
        }
        if (!error)
            regfree(&theirs);
        refused += error != NULL;
        error_destroy(error);
        regex_destroy(ours);
    }
    assert_true(found > 20000 && refused > 2000);
    buffer_deinit(&pattern);
}

TEST(groups_are_those_of_the_longest_match) {
    static const char *const cases[][4] = {{"(a|ab)(c)?", "xabcd", "ab", "c"},
                                           {"(a)x|(ax.)", "axyz", "", "axy"},
                                           {"(.*)::(.*)<", "a::b::c<d", "a::b", "c"},
                                           {"(.)\\1(0|01)", "abb012", "b", "01"}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct regex *regex = create(cases[i][0]);
        struct span groups[REGEX_GROUPS];
        assert_no_error(regex_find(regex, span_of(cases[i][1]), 0, groups));
        assert_true(span_equal(groups[1], span_of(cases[i][2])));
        assert_true(span_equal(groups[2], span_of(cases[i][3])));
        regex_destroy(regex);
    }
}

TEST(repeats_take_one_pass_over_a_long_name) {
    static const char *const patterns[] = {"std::.*<.*,.*>::f", "(\\w+:*<?,?)+>::f", "(.*)*>::f"};
    struct buffer name = {0};
    while (name.size < 500000)
        buffer_add_string(&name, "std::pair<f,");
    buffer_add_string(&name, ">::f()");
    for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
        struct regex *regex = create(patterns[i]);
        struct span groups[REGEX_GROUPS];
        bool matches;
        assert_no_error(regex_test(regex, (struct span){name.data, name.size - 3}, &matches));
        assert_false(matches);
        assert_no_error(regex_find(regex, buffer_span(&name), 0, groups));
        assert_int_equal(groups[0].size, name.size - 2);
        regex_destroy(regex);
    }
    buffer_deinit(&name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_patterns_are_valid_and_match_as_in_the_c_library),
        cmocka_unit_test(groups_are_those_of_the_longest_match),
        cmocka_unit_test(repeats_take_one_pass_over_a_long_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
