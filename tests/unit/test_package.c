#include "lib/frames/package.h"
#include "lib/frames/spelling.h"
#include "tests/support/support.h"

static void assert_package(const char *name, const char *expected) {
    struct frame frame = spelling_parse(span_of(name));
    struct span package = package_of(&frame);
    if (!span_equal(package, span_of(expected)))
        fail_msg("%s is in '%.*s', not in '%s'", name, SPAN_ARGS(package), expected);
}

TEST(native_code_is_in_its_library_or_else_its_namespace) {
    assert_package("libc.so.6`malloc:malloc.c:3301_[.]", "libc");
    assert_package("libstdc++.so.6.0.30`std::string::append", "libstdc++");
    assert_package("libjvm.so`os::sleep", "libjvm");
    assert_package("[libz.so.1]", "libz");
    assert_package("node`v8::internal::Heap::Scavenge", "v8");
    assert_package("node`Builtins_InstanceOf", "node");
    assert_package("app`Parser::parse", "app");
    assert_package("app`crc32.isra.0", "app");
    assert_package("DB::Aggregator::execute", "DB");
    assert_package("void std::sort<a::b*>(a::b*)", "std");
    assert_package("schedule_[k]", "kernel");
    assert_package("[kernel.kallsyms]`rcu_read_lock_[i]", "kernel");
}

TEST(rust_is_in_its_crate) {
    assert_package("rg`regex_automata::dfa::search::find_fwd", "regex_automata");
    assert_package("<alloc::vec::Vec<T> as core::ops::Drop>::drop", "alloc");
    assert_package("<&mut serde_json::Deserializer as serde::Deserializer>::any", "serde_json");
    assert_package("tokio::runtime::park::{{closure}}", "tokio");
}

TEST(java_is_in_the_start_of_its_package) {
    assert_package("java.base`java.util.stream.ReduceOps$3.getOpFlags_[j]", "java.util");
    assert_package("jdk.compiler`com.sun.tools.javac.comp.Attr.visit_[i]", "com.sun.tools");
    assert_package("int org.h2.Page.find(java.lang.Object)", "org.h2");
    assert_package("Lio/netty/channel/nio/NioEventLoop:::run_[j]", "io/netty/channel");
    assert_package("java/lang/String.<init>", "java/lang");
    assert_package("kafka/server/KafkaApis.handle", "kafka/server");
}

TEST(go_is_in_its_import_path) {
    assert_package("server`runtime.(*mcache).refill", "runtime");
    assert_package("main.run.Printf.func1", "main");
    assert_package("net/http.HandlerFunc.ServeHTTP", "net/http");
    assert_package("net/http.(*conn).serve", "net/http");
    assert_package("go.uber.org/zap.New", "go.uber.org/zap");
    assert_package("github.com/a/b.Map[go.shape.*uint8]", "github.com/a/b");
}

TEST(a_script_is_in_what_installed_it_or_else_its_folder) {
    assert_package("JS:*f /a/node_modules/x/node_modules/qs/lib/parse.js:2:16_[j]", "qs");
    assert_package("parse file:///a/node_modules/@babel/core/index.mjs:3", "@babel/core");
    assert_package("JS:~readFileSync node:fs:441:22", "node");
    assert_package("(anonymous <node>/timers.js:5:1)", "node");
    assert_package("[JIT] tid 7`JS:^route /srv/shop/routes.js:9:1_[j]", "shop");
    assert_package("get (/venv/lib/python3.11/site-packages/requests/api.py:73)", "requests");
    assert_package("send (urllib3/util/retry.py:12)", "urllib3");
    assert_package("py::loads:/usr/lib/python3.11/json/__init__.py", "stdlib");
    assert_package("_load (<frozen importlib._bootstrap>:1178)", "stdlib");
    assert_package("<module> (app.py:4)", "app.py");
    assert_package("call - /usr/lib/ruby/gems/3.1.0/gems/rack-3.0.8/lib/rack.rb:9", "rack-3.0.8");
}

TEST(other_names_have_no_package) {
    static const char *const names[] = {
        "",
        "main",
        "parse.cold",
        "memcpy@@GLIBC_2.14",
        "[unknown]",
        "[off-cpu]",
        "0x4f",
        "python3.11",
        "kworker/0:1",
        "Main.run",
        "<",
        "(anonymous namespace)::f",
        "[JIT] tid 7`Interpreter_[j]",
        "Module._extensions..js",
        "realpathSync.native",
    };
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        assert_package(names[i], "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(native_code_is_in_its_library_or_else_its_namespace),
        cmocka_unit_test(rust_is_in_its_crate),
        cmocka_unit_test(java_is_in_the_start_of_its_package),
        cmocka_unit_test(go_is_in_its_import_path),
        cmocka_unit_test(a_script_is_in_what_installed_it_or_else_its_folder),
        cmocka_unit_test(other_names_have_no_package),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
