#include "flame/model/label.h"
#include "lib/base/utf8.h"
#include "lib/frames/spelling.h"
#include "lib/frames/templates.h"
#include "tests/support/support.h"

static void check_templates(const char *name, const char *expected) {
    struct buffer out = {0};
    templates_remove(&out, span_of(name));
    assert_span_equal(buffer_span(&out), expected);
    buffer_deinit(&out);
}

TEST(template_arguments_go_and_operators_stay) {
    check_templates("std::map<int, std::vector<char> >::find<K>", "std::map::find");
    check_templates("std::operator<< <std::char_traits<char> >", "std::operator<<");
    check_templates("Ref<Node>::operator->", "Ref::operator->");
    check_templates("Less<&A::operator< >::operator<", "Less::operator<");
    check_templates("shop::apply::<fn(u8) -> u8>", "shop::apply");
    check_templates("<shop::Cart<T> as core::ops::Drop>::drop",
                    "<shop::Cart as core::ops::Drop>::drop");
    check_templates("core::ptr::<impl Debug for u8>::fmt", "core::ptr::<impl Debug for u8>::fmt");
    check_templates("shop/Cart:::<init>", "shop/Cart:::<init>");
    check_templates("JS:*<anonymous> a.js:1", "JS:*<anonymous> a.js:1");
    check_templates("Program+<Main>d__0.MoveNext", "Program+<Main>d__0.MoveNext");
    check_templates("std::operator+<char>", "std::operator+");
    check_templates("cut<off", "cut<off");
}

static void check_fit(const char *name, size_t room, const char *expected) {
    struct buffer out = {0};
    label_fit(&out, &(struct frame){.function = spelling_parse(span_of(name)).function}, room,
              utf8_head);
    assert_span_equal(buffer_span(&out), expected);
    buffer_deinit(&out);
}

TEST(labels_keep_the_function) {
    check_fit("a::b::Table<int>::insert", 24, "a::b::Table<int>::insert");
    check_fit("a::b::Table<int>::insert", 13, "Table::insert");
    check_fit("a::b::Table<int>::insert", 5, "ins..");
    check_fit("shop::Pool::operator new", 12, "operator new");
    check_fit("net/http.(*Server).Serve", 16, "(*Server).Serve");
    check_fit("merge_sort.constprop.0", 12, "merge_sort");
    check_fit("clock_nanosleep@GLIBC_2.2.5", 16, "clock_nanosleep");
    check_fit("main.serve.func1.2", 9, "func1.2");
    check_fit("handle (app/views/shop.py:12)", 20, "handle (shop.py:12)");
    check_fit("[libstdc++.so.6]", 10, "[libstdc..");
    check_fit("\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9", 3, "\xc3\xa9..");
}

static void check_columns(const char *name, size_t room, const char *expected) {
    struct buffer out = {0};
    label_fit(&out, &(struct frame){.function = spelling_parse(span_of(name)).function}, room,
              utf8_head_columns);
    assert_span_equal(buffer_span(&out), expected);
    buffer_deinit(&out);
}

TEST(terminal_labels_are_measured_in_columns) {
    check_fit("中文中文", 4, "中文中文");
    check_columns("中文中文", 8, "中文中文");
    check_columns("中文中文", 7, "中文..");
    check_columns("中文中文", 1, "");
    check_columns("e\u0301e\u0301", 2, "e\u0301e\u0301");
    check_columns("e\u0301abc", 3, "e\u0301..");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(template_arguments_go_and_operators_stay),
        cmocka_unit_test(labels_keep_the_function),
        cmocka_unit_test(terminal_labels_are_measured_in_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
