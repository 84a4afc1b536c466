/* Every truncation of a small file gives an error, a warning, or just the stacks that were whole.
 */
#include "lib/io/files.h"
#include "tests/support/support.h"

static bool is_part_of(struct span part, struct span whole) {
    while (part.size) {
        struct span line = span_cut(&part, '\n');
        if (!span_search(whole, (struct span){line.data, line.size + 1}))
            return false;
    }
    return true;
}

/* A text with no end mark cannot show a cut between two of its records. */
static void check_truncations(struct span input, bool has_end_mark) {
    struct fold_result whole = run_fold(input, NULL);
    assert_true(whole.output.size > 0);
    /* What is left of a first line such as `Attaching 1 probe` can be folded text in its own right.
     */
    for (size_t size = has_end_mark ? 0 : strcspn(input.data, "\n"); size < input.size; size++) {
        struct span cut = span_head(input, size);
        struct fold_result result = run_fold(cut, NULL);
        struct span output = buffer_span(&result.output), expected = buffer_span(&whole.output);
        bool told = result.status == 2 || strstr(result.messages, "warning");
        bool harmless =
            span_equal(output, expected) || (!has_end_mark && is_part_of(output, expected));
        if (!told && !harmless)
            fail_msg("silent when cut at %zu: %s", size, buffer_string(&result.output));
        fold_result_deinit(&result);
    }
    fold_result_deinit(&whole);
}

static void check_file(const char *path, bool has_end_mark) {
    struct buffer text = {0};
    assert_true(file_read_regular(path, &text));
    buffer_string(&text);
    check_truncations(buffer_span(&text), has_end_mark);
    buffer_deinit(&text);
}

TEST(of_a_heap_profile) {
    check_file("testdata/symbolized.heap", true);
    check_file("testdata/raw.heap", true);
    check_file("testdata/app.massif", true);
}

TEST(of_another_tools_graph) {
    check_file("testdata/pictures/pixels.svg", true);
    check_file("testdata/pictures/named.html", true);
    check_file("testdata/pictures/keyed.html", true);
}

TEST(of_a_profile_from_macos) {
    check_file("testdata/macos/time-profile.xml", true);
    check_file("testdata/macos/sample.txt", false);
}

TEST(of_a_heaptrack_log) {
    check_file("testdata/made.heaptrack", false);
}

TEST(of_a_table_of_allocations) {
    check_truncations(SPAN("event_time_microseconds\tsize\tptr\tsymbols\n"
                           "100\t4096\t1024\t['parse','main']\n"
                           "200\t512\t2048\t['render','main']\n"),
                      false);
}

TEST(of_a_firefox_profile) {
    check_file("testdata/firefox.json", true);
}

TEST(of_a_flight_recording) {
    check_file("testdata/made.jfr", true);
}

TEST(of_stack_counts) {
    check_file("testdata/counts/bpftrace.txt", false);
    check_file("testdata/counts/offcputime.txt", false);
    check_file("testdata/counts/dtrace.txt", false);
}

TEST(of_json) {
    check_file("testdata/json/app.cpuprofile", true);
    check_file("testdata/json/legacy.cpuprofile", true);
    check_file("testdata/json/app.heapprofile", true);
    check_file("testdata/json/page.trace", true);
    check_file("testdata/json/threads.speedscope.json", true);
}

TEST(of_folded_text_with_a_header) {
    check_truncations(SPAN("# flamekit unit=ns samples=3 total=1375.5\nmain;pool 7 250\n"
                           "main;pool 7;f(int) 1000\n\"# x;main\"\t125.5\n"),
                      false);
}

TEST(of_pprof_packed_and_not) {
    struct fold_settings settings = {.load = LOAD_DEFAULTS};
    settings.to = TO_PPROF;
    struct fold_result written = run_fold(SPAN("main;parse 60\nmain;reply 40\n"), &settings);
    check_truncations(buffer_span(&written.output), true);

    struct memory_file file;
    struct input input;
    struct messages messages;
    struct buffer plain = {0};
    memory_file_open(&file, buffer_span(&written.output));
    messages_init(&messages, "test", stderr);
    assert_no_error(input_open(&input, file.path, &messages));
    input_read_all(&input, &plain, SIZE_MAX);
    assert_no_error(input_close(&input, NULL));
    check_truncations(buffer_span(&plain), true);
    memory_file_close(&file);
    buffer_deinit(&plain);
    fold_result_deinit(&written);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_a_heap_profile),
        cmocka_unit_test(of_another_tools_graph),
        cmocka_unit_test(of_a_profile_from_macos),
        cmocka_unit_test(of_a_heaptrack_log),
        cmocka_unit_test(of_a_table_of_allocations),
        cmocka_unit_test(of_a_firefox_profile),
        cmocka_unit_test(of_a_flight_recording),
        cmocka_unit_test(of_stack_counts),
        cmocka_unit_test(of_json),
        cmocka_unit_test(of_folded_text_with_a_header),
        cmocka_unit_test(of_pprof_packed_and_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
