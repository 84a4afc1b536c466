/* Wherever perf script text is cut, fold gives a part of the true stacks or tells of the cut. */
#include "tests/support/support.h"

enum field { SYMBOL = 1, DSO = 2, SOURCE = 4, NO_STACKS = 8, CRLF = 16, BLANKS_FOR_TABS = 32 };

static const struct {
    const char *symbol, *dso;
} frames[] = {
    {"__memcmp_evex_movbe", "/usr/lib/x86_64-linux-gnu/libc.so.6"},
    {"(anonymous namespace)::Table::find(char const*) const", "/opt/my (old) app/words"},
    {"std::function<void (int)>::operator()(int) const", "/opt/words (deleted)"},
    {"[unknown]", "/usr/lib/libz.so.1.2.13"},
    {"run(int)::{lambda(int)#1}::operator()(int)", "/opt/words"},
    {"main", "/opt/words"},
    {"main_loop", "/opt/words"},
};

/* Positions in `frames`, leaf first. In the second profile every stack has the same root. */
static const char *const profiles[][6] = {{"0145", "35", "5", "0", "2156", "015"},
                                          {"015", "35", "24465", "5", "0165", "125"}};

static void add_frame(struct buffer *text, int which, unsigned fields, const char *newline) {
    buffer_printf(text, "%16x", 0x4011a0 + which);
    if (fields & SYMBOL)
        buffer_printf(text, " %s%s", frames[which].symbol, fields & DSO ? "+0x38" : "");
    if (fields & DSO)
        buffer_printf(text, " (%s)", frames[which].dso);
    buffer_add_string(text, newline);
    if (fields & SOURCE)
        buffer_printf(text, "  words.cpp:%d%s", 120 + which, newline);
}

static void add_sample(struct buffer *text, const char *heading, const char *stack,
                       unsigned fields) {
    const char *newline = fields & CRLF ? "\r\n" : "\n";
    if (fields & NO_STACKS) {
        buffer_printf(text, "%s%s ",
                      span_starts(span_of(heading), SPAN("words")) ? "           " : "", heading);
        add_frame(text, *stack - '0', fields, newline);
        return;
    }
    buffer_printf(text, "%s%s", heading, newline);
    for (; *stack; stack++) {
        buffer_add_string(text, fields & BLANKS_FOR_TABS ? "        " : "\t");
        add_frame(text, *stack - '0', fields, newline);
    }
    buffer_add_string(text, newline);
}

/* Whether the folded text is that of the first few samples, which ENDS marks off in the text. */
static bool is_whole_samples(struct span folded, struct span text, const size_t *ends) {
    bool found = false;
    for (size_t i = 0; i < ARRAY_SIZE(profiles[0]) && !found; i++) {
        struct fold_result part = run_fold(span_head(text, ends[i]), NULL);
        if (part.status || strstr(part.messages, "warning"))
            fail_msg("whole samples gave %s from:\n%.*s", part.messages, (int)ends[i], text.data);
        found = span_equal(buffer_span(&part.output), folded);
        fold_result_deinit(&part);
    }
    return found;
}

static void check_profile(const char *const *stacks, const char *heading, unsigned fields) {
    struct buffer text = {0}, checked = {0};
    size_t ends[ARRAY_SIZE(profiles[0])];
    for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
        add_sample(&text, heading, stacks[i], fields);
        ends[i] = text.size;
    }
    /* What is left of a first line such as `words 4100` is folded text in its own right. */
    size_t first = strcspn(buffer_string(&text), "\n");
    first += strspn(text.data + first, "\n\t ") + 1;
    for (size_t size = first; size <= text.size; size++) {
        struct fold_result result = run_fold(span_head(buffer_span(&text), size), NULL);
        struct span output = buffer_span(&result.output);
        bool told = result.status == 2 || strstr(result.messages, "warning");
        assert_false(told && size == text.size);
        if (!told && !(checked.size && span_equal(output, buffer_span(&checked)))) {
            if (!is_whole_samples(output, buffer_span(&text), ends))
                fail_msg("silent with %.*s from:\n%.*s", SPAN_ARGS(output), (int)size, text.data);
            checked.size = 0;
            buffer_add(&checked, output);
        }
        fold_result_deinit(&result);
    }
    buffer_deinit(&text);
    buffer_deinit(&checked);
}

static void check(const char *heading, unsigned fields) {
    for (size_t i = 0; i < ARRAY_SIZE(profiles); i++)
        check_profile(profiles[i], heading, fields);
}

#define USUAL "words  4100   100.001000:     250000 cpu-clock: "

TEST(with_the_default_fields) {
    check(USUAL, SYMBOL | DSO);
    check(USUAL, SYMBOL | DSO | SOURCE | CRLF);
}

TEST(with_fewer_fields) {
    check("words  4100 ", SYMBOL);
    check("words  4100 cycles: ", SYMBOL | DSO | BLANKS_FOR_TABS);
    check("words  4100     250000 ", 0);
    check("", SYMBOL | SOURCE);
}

TEST(with_no_call_stacks) {
    check(USUAL, NO_STACKS | SYMBOL | DSO);
    check(USUAL, NO_STACKS | SYMBOL | SOURCE);
    check("words  4100 ", NO_STACKS | SYMBOL);
    check("", NO_STACKS | SYMBOL | DSO);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_the_default_fields),
        cmocka_unit_test(with_fewer_fields),
        cmocka_unit_test(with_no_call_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
