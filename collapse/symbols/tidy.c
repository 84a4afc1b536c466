#include "collapse/symbols/tidy.h"

#include "lib/base/alloc.h"

static bool cut_qualifier(struct span *name) {
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " noexcept",
                                             " &&",    " &",        "const"};
    for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++)
        if (span_eat_end(name, span_of(qualifiers[i])))
            return true;
    const char *bracket = span_last(*name) == ']' ? span_find_last(*name, '[') : NULL;
    if (!bracket || !span_starts(span_between(bracket, span_end(*name)), SPAN("[clone ")))
        return false;
    *name = span_trim_end(span_between(name->data, bracket));
    return true;
}

/* The `(` that the name's last byte closes, or NULL. */
static const char *last_group(struct span name) {
    size_t open = 0;
    for (size_t at = span_last(name) == ')' ? name.size : 0; at--;) {
        open += name.data[at] == ')';
        if (name.data[at] == '(' && --open == 0)
            return name.data + at;
    }
    return NULL;
}

static bool ends_in_word(struct span text, struct span word) {
    if (!span_eat_end(&text, word))
        return false;
    char before = span_last(text);
    return !is_letter(before) && !is_digit(before) && before != '_';
}

struct span tidy_without_arguments(struct span name) {
    struct span bare = name;
    while (cut_qualifier(&bare))
        continue;
    const char *group = last_group(bare);
    if (!group)
        return name;
    struct span function = span_between(name.data, group);
    char before = span_last(function);
    /* An argument list follows a function's name directly. */
    if (!function.size || before == ' ' || before == '.' || before == ':')
        return name;
    bool is_call_operator = group[1] == ')' && ends_in_word(function, SPAN("operator"));
    return is_call_operator ? bare : function;
}

static bool is_in_java_type(char c) {
    return is_letter(c) || is_digit(c) || (c & 0x80) || span_find(SPAN("._$[]/"), c);
}

/* `void pkg.Class.method(int)` */
static bool is_jdk_method(struct span name) {
    struct span type = span_cut(&name, ' ');
    struct span method = span_cut(&name, '(');
    return span_all(type, is_in_java_type) && span_find(method, '.') && !span_find(method, ' ') &&
           !span_search(method, SPAN("::")) && span_find(name, ')');
}

static bool is_in_class_name(char c) {
    return is_in_java_type(c) || c == '-' || c == '+';
}

/* `Lpkg/Class;`, or `Lpkg/Class:::method` where a tool has replaced the semicolon. */
static bool starts_with_class_descriptor(struct span name) {
    if (!span_eat(&name, SPAN("L")))
        return false;
    size_t size = 0;
    while (size < name.size && is_in_class_name(name.data[size]))
        size++;
    struct span class = span_head(name, size), rest = span_skip(name, size);
    if (span_starts(rest, SPAN(";")))
        return size > 0;
    if (!span_find(class, '/'))
        return false;
    /* perf-map-agent cuts a long name off, even before its semicolon. */
    if (!rest.size)
        return !span_find(class, '.');
    return span_starts(rest, SPAN("::")) || span_starts(rest, SPAN(":."));
}

bool tidy_is_java(struct span name) {
    return starts_with_class_descriptor(name) || is_jdk_method(name);
}

struct span tidy_java(struct span method) {
    method = span_cut(&method, '(');
    if (span_find(method, '/'))
        span_eat(&method, SPAN("L"));
    return method;
}
