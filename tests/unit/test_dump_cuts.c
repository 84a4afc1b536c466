/* A thread dump that is cut at any byte gives whole stacks, a warning or an error. */
#include "lib/io/files.h"
#include "tests/support/support.h"

/* Whether some stack of WHOLE ends in the frames that follow the root of this folded line. */
static bool has_frames(struct span whole, struct span line, bool may_lack_callers) {
    span_cut_last_word(&line);
    if (may_lack_callers)
        span_cut(&line, ';');
    return span_search(whole, line) != NULL;
}

/* Whether a cut at SIZE leaves all that names a frame. Go ends its line in an offset. */
static bool leaves_frame(struct span input, size_t size) {
    struct span before = span_head(input, size);
    return span_last(before) == '\n' || (span_last(before) == ')' && input.data[size] == '\n') ||
           span_starts(span_cut_last_word(&before), SPAN("+0x"));
}

/* gdb marks no stack's end, so a cut at the end of a line or of a word in it need not show. */
static void check_cuts(const char *path, const char *first_stack, bool marks_ends) {
    struct buffer text = {0};
    assert_true(file_read_regular(path, &text));
    struct span input = span_of(buffer_string(&text));
    struct fold_result whole = run_fold(input, NULL);
    assert_true(whole.output.size > 0);
    assert_null(strstr(whole.messages, "warning"));
    size_t preface = (size_t)(strstr(input.data, first_stack) - input.data);
    for (size_t size = 1; size < input.size; size++) {
        struct fold_result result = run_fold(span_head(input, size), NULL);
        bool told = result.status == 2 || strstr(result.messages, "warning");
        bool may_lack_callers = !marks_ends && leaves_frame(input, size);
        /* What is left of a line such as a date can be true folded text. */
        for (struct span rest = buffer_span(&result.output); size > preface && rest.size;)
            if (!has_frames(buffer_span(&whole.output), span_cut(&rest, '\n'), may_lack_callers))
                fail_msg("%s cut at %zu: %s", path, size, buffer_string(&result.output));
        bool in_first_dump = size > preface && !span_search(span_head(input, size), SPAN("JNI"));
        if (marks_ends && in_first_dump && !told)
            fail_msg("%s is silent when cut at %zu", path, size);
        fold_result_deinit(&result);
    }
    fold_result_deinit(&whole);
    buffer_deinit(&text);
}

TEST(every_cut_of_jstack) {
    check_cuts("testdata/dumps/jstack.txt", "\"till-7", true);
}

TEST(every_cut_of_gdb) {
    check_cuts("testdata/dumps/gdb.txt", "#0", false);
}

TEST(every_cut_of_other_dumps) {
    check_cuts("testdata/dumps/eu-stack.txt", "#0", false);
    check_cuts("testdata/dumps/thread-info.txt", "\tat", false);
    check_cuts("testdata/dumps/goroutines.txt", "main.(*", false);
    check_cuts("testdata/dumps/faulthandler.txt", "  File", false);
    check_cuts("testdata/dumps/py-spy.txt", "    save", false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_of_jstack),
        cmocka_unit_test(every_cut_of_gdb),
        cmocka_unit_test(every_cut_of_other_dumps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
