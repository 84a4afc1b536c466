/* Assembly labels, read from this program's own symbol table. */
#include "collapse/symbols/elf/elf_symbols.h"
#include "tests/support/support.h"

__asm__(".pushsection .text\n"
        ".type sized_function, %function\n"
        "sized_function: .skip 16\n"
        "inner_label: .skip 16\n"
        "inner_alias:\n"
        "last_inner_label: .skip 16\n"
        ".size sized_function, 48\n"
        ".skip 16\n"
        "lone_label: .skip 16\n"
        ".type second_function, %function\n"
        "second_function: .skip 16\n"
        ".globl exported_entry\n"
        "exported_entry: .skip 16\n"
        ".size second_function, 32\n"
        "label_at_the_end: .skip 16\n"
        ".popsection\n");

/* EXPECTED is `-` if no symbol holds the address. */
static void assert_name(const struct symbol_table *table, uint64_t address, const char *expected) {
    const char *name = symbol_table_find(table, address).name;
    assert_string_equal(name ? name : "-", expected);
}

TEST(a_local_label_names_only_code_that_no_function_holds) {
    struct elf_file *file = elf_file_open("/proc/self/exe");
    struct symbol_table table = {0};
    uint64_t start = 0;
    assert_non_null(file);
    assert_true(elf_symbols_add(&table, file, ".symtab"));
    symbol_table_finish(&table, UINT64_MAX);
    assert_true(symbol_table_address_of(&table, "sized_function", &start));
    for (uint64_t offset = 0; offset < 48; offset++)
        assert_name(&table, start + offset, "sized_function");
    assert_name(&table, start + 48, "-");
    assert_name(&table, start + 64, "lone_label");
    assert_name(&table, start + 79, "lone_label");
    assert_name(&table, start + 80, "second_function");
    assert_name(&table, start + 96, "exported_entry");
    assert_name(&table, start + 112, "label_at_the_end");
    symbol_table_deinit(&table);
    elf_file_close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_local_label_names_only_code_that_no_function_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
