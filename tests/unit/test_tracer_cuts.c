/* A tracer's text that is cut at any byte gives a part of its stacks, a warning or an error. */
#include <glob.h>

#include "lib/io/files.h"
#include "tests/support/support.h"

/* Whether WHOLE has the stack of this folded line, with at least its count. */
static bool has_stack(struct span whole, struct span line) {
    uint64_t count, whole_count;
    assert_true(span_to_decimal(span_cut_last_word(&line), &count));
    while (whole.size) {
        struct span other = span_cut(&whole, '\n');
        assert_true(span_to_decimal(span_cut_last_word(&other), &whole_count));
        if (span_equal(other, line))
            return count <= whole_count;
    }
    return false;
}

static void check_cuts(const char *path, struct span input) {
    struct fold_result whole = run_fold(input, NULL);
    assert_true(whole.output.size > 0);
    assert_null(strstr(whole.messages, "warning"));
    /* What is left of a first line such as `Attaching 1 probe` can be true folded text. */
    for (size_t size = strcspn(input.data, "\n"); size < input.size; size++) {
        struct fold_result result = run_fold(span_head(input, size), NULL);
        bool told = result.status == 2 || strstr(result.messages, "warning");
        for (struct span rest = buffer_span(&result.output); !told && rest.size;)
            if (!has_stack(buffer_span(&whole.output), span_cut(&rest, '\n')))
                fail_msg("%s cut at %zu: %s", path, size, buffer_string(&result.output));
        fold_result_deinit(&result);
    }
    fold_result_deinit(&whole);
}

TEST(every_cut_of_every_layout) {
    glob_t paths;
    assert_int_equal(glob("testdata/counts/*.txt", 0, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct buffer text = {0};
        assert_true(file_read_regular(paths.gl_pathv[i], &text));
        check_cuts(paths.gl_pathv[i], span_of(buffer_string(&text)));
        buffer_deinit(&text);
    }
    globfree(&paths);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_cut_of_every_layout)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
