#include "collapse/readers/perf_script/frame_line.h"
#include "collapse/readers/perf_script/heading.h"
#include "tests/support/support.h"

#define STACK "\n\t          4011a0 leaf+0x10 (/bin/a)\n\t          4011b0 main+0x1 (/bin/a)\n"

static void check(const char *input, const char *output, const char *message) {
    assert_folds(span_of(input), NULL, output, message);
}

static void check_heading(const char *heading, const char *root, const char *count) {
    struct fold_settings settings = {.load = LOAD_DEFAULTS};
    struct buffer input = {0}, output = {0};
    settings.load.naming.tid = true;
    buffer_printf(&input, "%s" STACK "\n%s" STACK "\n", heading, heading);
    buffer_printf(&output, "%s;main;leaf %s\n", root, count);
    assert_folds(buffer_span(&input), &settings, buffer_string(&output), NULL);
    buffer_deinit(&input);
    buffer_deinit(&output);
}

TEST(any_choice_of_fields_is_read) {
    check_heading("a b 10/11 [003] U     5.000001:         50 cycles:u: ", "a_b-10/11", "100");
    check_heading("a    11 2026-01-02 03:04:05.000006 5.000000001: cycles: ", "a-?/11", "2");
    check_heading("a     5.000001:         50 ", "a-?/?", "100");
    check_heading("a    11         50 ", "a-?/11", "100");
    check_heading("a    11         50 cycles: ", "a-?/11", "100");
    check_heading("a [001]         50 cycles: ", "a-?/?", "100");
    check_heading("a    11 ", "a-?/11", "2");
    check_heading("a    11 prev_comm=a prev_pid=11", "a-?/11", "2");
    check_heading("a ", "a-?/?", "2");
    check_heading("cycles: ", "[unknown]-?/?", "2");
    check_heading("   11 ", "[unknown]-?/11", "2");
    check_heading("    0/0     5.000001: ", "[unknown]-0/0", "2");
    check_heading("", "[unknown]-?/?", "2");
}

TEST(a_command_may_look_like_fields) {
    check_heading("pool 7  4102 cycles: ", "pool_7-?/4102", "2");
    check_heading("db: 2 idle: 14103 cycles: ", "db:_2_idle:-?/14103", "2");
    check_heading("v 1.5: x    11 5.000001: cycles: ", "v_1.5:_x-?/11", "2");
    check_heading("# x    11 5.000001: cycles: ", "#_x-?/11", "2");
    check_heading("#x    11 cycles: ", "#x-?/11", "2");
    check_heading("dd    11 a:b: fd: 3 x: (nil)", "dd-?/11", "2");
    check_heading("Worker U    11 5.000001: cycles: ", "Worker_U-?/11", "2");
}

TEST(samples_without_stacks_keep_their_one_frame) {
    check("               a    11 5.000001:         50 cycles:                0           400577 "
          "f+0x1 (/a) ABI:2 AX:0x0\n",
          "a;f 50\n", "record with perf record -g");
    check("               a    11 5.000001:            400577 f\n", "a;f 1\n", NULL);
    check("           400577 f\n           400578 f\n", "[unknown];f 2\n", NULL);
    check("              dd    11 cycles:            400577 f (/a)\n  f.c:1\n"
          "              dd    11 cycles:            400577 g (/a)\n",
          "dd;f 1\ndd;g 1\n", NULL);
    check("               a    11 \n               a    12 \n", "a 2\n", NULL);
}

TEST(frames_may_lack_any_field) {
    check("a 1 1.000000: e:\n\t 10\n\t 20 (/lib/x.so)\n\t 30 f(int)\n\t 40 g (/a (b/c.so)\n\n",
          "a;g;f;[x.so];[unknown] 1\n", NULL);
}

TEST(lines_that_are_not_samples_are_not_damage) {
    check("# ========\n# event : name = e\n#\n"
          "a 1 1.000000: PERF_RECORD_COMM exec: a:1/1\nPERF_RECORD_FINISHED_ROUND\n"
          "a 1 1.000000: e:" STACK " ABI:2    AX:0x3\n"
          "a 1 1.000000: e:" STACK "\n|12      return 0;\n"
          "a 1 1.000000: e:" STACK " 0x401000/0x402000/P/-/-/0\n",
          "a;main;leaf 3\n", NULL);
}

TEST(a_payload_may_have_several_lines) {
    check("a 1 1.000000: s:write: buf=one\n\ntwo\n" STACK "\na 1 1.000000: s:write: buf=\n\n",
          "a 1\na;main;leaf 1\n", NULL);
}

TEST(damage_is_skipped_and_reported) {
    check("a 1 1.000000: e:" STACK "\nCheck IO/CPU overload!\n\na 1 1.000000: e:" STACK,
          "a;main;leaf 2\n",
          "line 5: neither the start of a sample nor a frame; skipped 1 bad line");
    check("a 1 1.000000: e:\n\t 10 leaf (/a)\nWarning\n\t 20 main (/a)\n", "a;main;leaf 1\n",
          "line 3");
    check("\t 20 main (/a)\n\na 1 1.000000: e:" STACK, "a;main;leaf 1\n",
          "line 1: a frame outside");
    check("a 1 1.000000: e:\n\t 10 leaf (/a)\n\t 20 ma", "a;leaf 1\n", "ends inside a frame");
    check("a 1 1.000000: e:" STACK "\na 1 1.000000: PERF_RECORD_LOST lost 7\n", "a;main;leaf 1\n",
          "lost 7 samples");
}

TEST(tabs_may_have_become_spaces) {
    check("a 1 1.000000: e:\n    4011a0 leaf+0x1 (/a)\n  4011b0 main (/a)\n    \na 1 1.000000: "
          "e:\n4011b0 main (/a)\n\n",
          "a;main 1\na;main;leaf 1\n", NULL);
}

TEST(an_offset_into_the_file_is_not_part_of_its_name) {
    check("a 1 1.000000: e:\n\t 10 [unknown] (/lib/x.so (deleted)+0x10)\n\t 20 [unknown] "
          "(/lib/y.so+0x20)\n\n",
          "a;[y.so];[x.so] 1\n", NULL);
}

TEST(a_cgroup_is_neither_command_nor_symbol) {
    check_heading("a b    11  /x.slice/y:z.scope", "a_b-?/11", "2");
    check_heading("a    11         50  unknown", "a-?/11", "100");
    check_heading("a  /", "a-?/?", "2");
    check_heading(" /x.slice", "[unknown]-?/?", "2");
    check_heading("a    11 5.000001:         50 cycles:  /x", "a-?/11", "100");
    check("               a    11  /x           400577 f\n", "a;f 1\n", NULL);
    /* perf once printed it last. */
    check("a    11 " STACK " /x.slice\na    12 " STACK " unknown\n", "a;main;leaf 2\n", NULL);
    check("               a    11            400577 f /x.slice\n", "a;f 1\n", NULL);
    check("               a    11            400577 JS:f /x.js:1\n", "a;JS:f /x.js:1 1\n", NULL);
}

TEST(trace_errors_have_no_say_in_the_format) {
    struct buffer text = {0};
    for (int i = 0; i < 2000; i++)
        buffer_add_string(&text, " instruction trace error type 1 time 6.000100200 cpu 2 pid 9 "
                                 "tid 9 ip 0 code 8: Lost trace data\n");
    buffer_add_string(&text, "a    11 " STACK "\n");
    check(buffer_string(&text), "a;main;leaf 1\n", "2000 instruction trace errors");
    buffer_deinit(&text);
}

TEST(bare_stacks_have_no_heading) {
    check(
        "PERF_RECORD_MMAP2 7/7: [0x1000(0x1000) @ 0 00:00 0 0]: r-xp /a\n"
        "\n\t 10 f\n  f.c:1\n\t 20 main\n  m.c:2\n\nPERF_RECORD_EXIT(7:7):(6:6)\n\n\t 20 main\n\n",
        "[unknown];main 1\n[unknown];main;f 1\n", NULL);
}

TEST(lines_that_all_end_in_counts_are_folded_unless_perf_padded_them) {
    check("4101 12 \n", "4101 12\n", NULL);
    check("ffffffff81000000 3\nmain 2\n", "ffffffff81000000 3\nmain 2\n", NULL);
    check("               a    11\n               a    12\n", "a 2\n", NULL);
}

TEST(a_number_that_overflows_is_damage) {
    static const char *const headings[] = {
        "a 1 1.000000: 18446744073709551616 e:", "a 1 18446744074.000000: 5 e:",
        "a 4294967297 1.000000: 5 e:", "a 2147483648/1 1.000000: 5 e:",
        "a 1 [4294967297] 1.000000: 5 e:"};
    for (size_t i = 0; i < ARRAY_SIZE(headings); i++) {
        struct buffer text = {0};
        buffer_printf(&text, "%s" STACK "\na 1 1.000000: 5 e:" STACK "\n", headings[i]);
        check(buffer_string(&text), "a;main;leaf 5\n", "line 1: a period, time, id or count is");
        buffer_deinit(&text);
    }
    check("a 1 5000000 e:" STACK "\na 1 18446744073709551616 e:" STACK "\n",
          "a;main;leaf 5000000\n", "too large");
    check("a 1 1.000000: e:" STACK "\na 1 1.000000: PERF_RECORD_LOST lost 18446744073709551616\n",
          "a;main;leaf 1\n", "too large");
}

TEST(a_last_stack_with_no_blank_line_is_kept) {
    check("a 1 1.000000: e:" STACK "\na 1 1.000000: e:" STACK, "a;main;leaf 2\n", NULL);
    check("a 1 1.000000: e:" STACK, "a;main;leaf 1\n", "no blank line ends the last sample");
}

static void check_events(const char *first, const char *second, const char *output,
                         const char *message) {
    const char *names[] = {first, second};
    struct fold_settings settings = {.load = LOAD_DEFAULTS};
    settings.load.selection.events = (string_list){
        .items = names, .count = (size_t)((first != NULL) + (second != NULL)), .capacity = 2};
    assert_folds(SPAN("a 1 1.000000: 1 cycles:u:\n\na 1 1.000000: 10 cycles:\n\n"
                      "a 1 1.000000: 100 cpu_core/instructions/P:\n\na 1 1.000000: 1000 "
                      "cpu_atom/instructions/P:\n\n"
                      "a 1 1.000000: 10000 cpu-clock/freq=99/u:\n\n"),
                 &settings, output, message);
}

TEST(events_are_chosen_by_the_best_fit) {
    check_events(NULL, NULL, "a 1\n", "left out cycles (1 sample), cpu_core");
    check_events("cycles", NULL, "a 10\n", NULL);
    check_events("cycles:u", "cycles", "a 11\n", NULL);
    check_events("instructions", NULL, "a 1100\n", NULL);
    check_events("cpu_atom/instructions/P", NULL, "a 1000\n", NULL);
    check_events("cpu-clock", NULL, "a 10000\n", NULL);
    check_events("cycle", NULL, "", "the input has cycles:u (1 sample), cycles");
}

/* Even adding 0 to a null pointer is undefined, so a field that is absent is an empty text. */
TEST(absent_fields_point_somewhere) {
    struct frame_line line;
    assert_true(frame_line_parse(SPAN("\t1000 f"), &line));
    assert_non_null(line.frame.module.data);
    assert_non_null(line.frame.file.data);
    struct heading heading;
    heading_parse(SPAN("cycles: "), &heading);
    assert_non_null(heading.task.comm.data);
    assert_folds(SPAN("\t1000 f\n\t2000 main\n\n\t1000 g\n\n"), NULL,
                 "[unknown];g 1\n[unknown];main;f 1\n", NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absent_fields_point_somewhere),
        cmocka_unit_test(any_choice_of_fields_is_read),
        cmocka_unit_test(a_command_may_look_like_fields),
        cmocka_unit_test(samples_without_stacks_keep_their_one_frame),
        cmocka_unit_test(frames_may_lack_any_field),
        cmocka_unit_test(lines_that_are_not_samples_are_not_damage),
        cmocka_unit_test(a_payload_may_have_several_lines),
        cmocka_unit_test(damage_is_skipped_and_reported),
        cmocka_unit_test(tabs_may_have_become_spaces),
        cmocka_unit_test(an_offset_into_the_file_is_not_part_of_its_name),
        cmocka_unit_test(a_cgroup_is_neither_command_nor_symbol),
        cmocka_unit_test(trace_errors_have_no_say_in_the_format),
        cmocka_unit_test(bare_stacks_have_no_heading),
        cmocka_unit_test(lines_that_all_end_in_counts_are_folded_unless_perf_padded_them),
        cmocka_unit_test(a_number_that_overflows_is_damage),
        cmocka_unit_test(a_last_stack_with_no_blank_line_is_kept),
        cmocka_unit_test(events_are_chosen_by_the_best_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
