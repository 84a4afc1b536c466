#include <stdlib.h>

#include "collapse/locations/space.h"
#include "collapse/naming/namer.h"
#include "tests/support/support.h"

#define JIT "/tmp/perf-1.map"

static void check_with(struct naming_options options, const char *symbol, const char *dso,
                       const char *expected) {
    struct namer namer = {.options = &options};
    struct raw_frame frame = {.function = span_of(symbol),
                              .module = span_of(dso),
                              .address = 0xbeef,
                              .space = space_of_module(span_of(dso))};
    struct buffer text = {0};
    uint32_t count = namer_add_frame(&namer, &frame);
    while (count--)
        buffer_printf(&text, "%.*s%s", SPAN_ARGS(namer_key(&namer, count)), count ? ";" : "");
    assert_span_equal(buffer_span(&text), expected);
    buffer_deinit(&text);
    namer_deinit(&namer);
}

static void check(const char *symbol, const char *dso, const char *expected) {
    check_with((struct naming_options){0}, symbol, dso, expected);
}

TEST(only_a_trailing_argument_list_goes) {
    check("A::f(int, void (*)(int)) const &&", "/a", "A::f");
    check("f(int) [clone .isra.0] [clone .cold]", "/a", "f");
    check("f(int)@plt", "/a", "f@plt");
    check("A::operator()(int) const", "/a", "A::operator()");
    check("A::operator()() const", "/a", "A::operator()");
    check("A::operator()", "/a", "A::operator()");
    check("my_operator()", "/a", "my_operator");
    check("operator<<(std::ostream&, A const&)", "/a", "operator<<");
    check("(anonymous namespace)::f(int)", "/a", "(anonymous namespace)::f");
    check("f(int)::{lambda()#1}::operator()() const", "/a", "f(int)::{lambda()#1}::operator()");
    check("-[Cart(Tax) total]", "/a", "-[Cart(Tax) total]");
    check("is_const", "/a", "is_const");
}

TEST(mangled_names_are_demangled) {
    check("_ZN4shop4Cart5totalEi", "/a", "shop::Cart::total");
    check("_ZN4shop4Cart5totalEi@plt", "/a", "shop::Cart::total@plt");
    check("_ZNK1AclEv", "/a", "A::operator()");
    check("_ZN4shop4cart5total17h0123456789abcdefE", "/a", "shop::cart::total");
    check("_ZN4shop5total17h0123456789abcdefE.llvm.42", "/a", "shop::total");
    check("shop::main::_$u7b$$u7b$closure$u7d$$u7d$::h0000000000000000", "/a",
          "shop::main::{{closure}}");
    check("<A as B>::f::h0123456789abcdef", "/a", "<A as B>::f");
    check("_Zap", "/a", "_Zap");
    check_with((struct naming_options){.no_demangle = true}, "_Z1fi", "/a", "_Z1fi");
}

TEST(java_is_known_by_its_names) {
    check("La/B;::f(I)V->Lc/D;::g(J)V->LE;::h", JIT, "a/B:::f;c/D:::g_[i];LE:::h_[i]");
    check("java.lang.String[] a.B.f(int, long)", JIT, "java.lang.String[] a.B.f");
    check("La/B;::f", "", "a/B:::f");
    check("LazyCompile:*f(x) /a/b.js:1", JIT, "LazyCompile:*f(x) /a/b.js:1");
    check("void [App] A.B::F(int32)[Optimized]", JIT, "void [App] A.B::F(int32)[Optimized]");
    check("Lib/x.(*T).F", "/a", "Lib/x.(*T).F");
}

TEST(unknown_symbols_take_their_file) {
    check("[unknown]", "/lib/libz.so", "[libz.so]");
    check("", "[vdso]", "[[vdso]]");
    check("\"\"", "", "[unknown]");
    check_with((struct naming_options){.addrs = true}, "", "[unknown]", "[unknown <beef>]");
}

TEST(tags_follow_the_file) {
    const char *kernel[] = {"[kernel.kallsyms]", "/boot/vmlinux-6.1", "[nf_conntrack]",
                            "/m/xfs.ko.zst", "bpf_prog_1f_run"};
    const char *user[] = {"[vdso]", "[heap]",    "[stack:12]",   "[anon:dart]",
                          "//anon", "[unknown]", "/a/perf-x.map"};
    struct naming_options tag = {.tag = true};
    for (size_t i = 0; i < ARRAY_SIZE(kernel); i++)
        check_with(tag, "f", kernel[i], "f_[k]");
    for (size_t i = 0; i < ARRAY_SIZE(user); i++)
        check_with(tag, "f", user[i], "f_[.]");
    check_with(tag, "f", "/a/jitted-1-2.so", "f_[j]");
    check_with(tag, "f_[i]", JIT, "f_[i]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_trailing_argument_list_goes),
        cmocka_unit_test(mangled_names_are_demangled),
        cmocka_unit_test(java_is_known_by_its_names),
        cmocka_unit_test(unknown_symbols_take_their_file),
        cmocka_unit_test(tags_follow_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
