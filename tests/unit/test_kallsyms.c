#include "collapse/symbols/kallsyms.h"
#include "tests/support/support.h"

static bool read_text(struct kallsyms *kallsyms, const char *text) {
    struct memory_file file;
    memory_file_open(&file, (struct span){text, strlen(text)});
    bool is_read = kallsyms_read(kallsyms, file.path);
    memory_file_close(&file);
    return is_read;
}

/* EXPECTED is `-` if no symbol holds the address. */
static void assert_name(const struct kallsyms_part *part, uint64_t address, const char *expected) {
    assert_non_null(part);
    struct symbol found = kallsyms_find(part, address);
    assert_string_equal(found.name ? found.name : "-", expected);
}

TEST(a_symbol_reaches_to_the_next_in_any_order_of_lines) {
    struct kallsyms kallsyms = {0};
    assert_true(read_text(&kallsyms, "ffffffff81000200 W third\n"
                                     "ffffffff81000000 T first\n"
                                     "ffffffff81000100 t alias\n"
                                     "ffffffff81000100 t second\n"
                                     "ffffffff81000180 t $x\n"
                                     "ffffffff810001c0 r constant\n"
                                     "ffffffff81000300 D data"));
    const struct kallsyms_part *kernel = kallsyms_part(&kallsyms, SPAN(""));
    assert_name(kernel, 0xffffffff80ffffff, "-");
    assert_name(kernel, 0xffffffff81000000, "first");
    assert_name(kernel, 0xffffffff810000ff, "first");
    assert_name(kernel, 0xffffffff81000100, "second");
    assert_name(kernel, 0xffffffff810001ff, "second");
    assert_name(kernel, 0xffffffff810002ff, "third");
    assert_name(kernel, 0xffffffff81000300, "data");
    assert_int_equal(kallsyms_find(kernel, 0xffffffff810001ff).start, 0xffffffff81000100);

    uint64_t address;
    assert_true(kallsyms_address_of(kernel, "alias", &address));
    assert_int_equal(address, 0xffffffff81000100);
    assert_false(kallsyms_address_of(kernel, "alia", &address));
    kallsyms_deinit(&kallsyms);
}

TEST(the_last_symbol_of_a_section_reaches_one_page) {
    struct kallsyms kallsyms = {0};
    assert_true(read_text(&kallsyms, "c1000000 T long\nc1100000 T before_gap\nc1200001 T last\n"));
    const struct kallsyms_part *kernel = kallsyms_part(&kallsyms, SPAN(""));
    assert_name(kernel, 0xc10fffff, "long");
    assert_name(kernel, 0xc1100fff, "before_gap");
    assert_name(kernel, 0xc1101000, "-");
    assert_name(kernel, 0xc1201000, "last");
    assert_name(kernel, 0xc1201001, "-");
    kallsyms_deinit(&kallsyms);
}

TEST(each_module_has_its_own_code_symbols) {
    struct kallsyms kallsyms = {0};
    assert_true(read_text(&kallsyms, "ffffffff81000000 T start\r\n"
                                     "ffffffffc0001000 t xfs_read\t[xfs]\r\n"
                                     "ffffffffc0001040 t tcp_send [net]\n"
                                     "ffffffffc0000000 d xfs_table\t[xfs]\n"
                                     "ffffffffc0002000 b only_data\t[empty]\n"));
    assert_name(kallsyms_part(&kallsyms, SPAN("")), 0xffffffff81000010, "start");
    assert_name(kallsyms_part(&kallsyms, SPAN("")), 0xffffffffc0001000, "-");
    assert_name(kallsyms_part(&kallsyms, SPAN("xfs")), 0xffffffffc0001010, "xfs_read");
    assert_name(kallsyms_part(&kallsyms, SPAN("xfs")), 0xffffffffc0000000, "-");
    assert_name(kallsyms_part(&kallsyms, SPAN("net")), 0xffffffffc0001040, "tcp_send");
    assert_null(kallsyms_part(&kallsyms, SPAN("empty")));
    assert_null(kallsyms_part(&kallsyms, SPAN("absent")));
    kallsyms_deinit(&kallsyms);
}

TEST(a_file_without_kernel_addresses_is_refused) {
    struct kallsyms kallsyms = {0};
    assert_true(read_text(&kallsyms, "ffffffff81000000 T earlier\n"));
    assert_false(read_text(&kallsyms, "0000000000000000 T hidden\n0000000000000000 t too\n"));
    assert_null(kallsyms_part(&kallsyms, SPAN("")));
    assert_false(read_text(&kallsyms, "ffffffffc0001000 t xfs_read\t[xfs]\n"));
    assert_false(read_text(&kallsyms, "ffffffff8100000g T not_hex\nffffffff81000000 T\nwords\n"));
    assert_false(read_text(&kallsyms, ""));
    assert_false(kallsyms_read(&kallsyms, NULL));
    kallsyms_deinit(&kallsyms);
}

TEST(the_text_is_written_as_it_was_read) {
    const char *text = "0000000000000000 A fixed_percpu_data\n"
                       "ffffffff81000000 T start\n"
                       "ffffffff82000000 r constant\n"
                       "ffffffffc0000000 d xfs_table\t[xfs]\n"
                       "ffffffffc0001000 t xfs_read\t[xfs]\n";
    struct kallsyms kallsyms = {0};
    assert_true(read_text(&kallsyms, text));
    struct buffer written = {0};
    kallsyms_write(&kallsyms, &written);
    assert_string_equal(buffer_string(&written), text);
    buffer_deinit(&written);
    kallsyms_deinit(&kallsyms);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_symbol_reaches_to_the_next_in_any_order_of_lines),
        cmocka_unit_test(the_last_symbol_of_a_section_reaches_one_page),
        cmocka_unit_test(each_module_has_its_own_code_symbols),
        cmocka_unit_test(a_file_without_kernel_addresses_is_refused),
        cmocka_unit_test(the_text_is_written_as_it_was_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
