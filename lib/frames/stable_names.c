#include "lib/frames/stable_names.h"

#include <strings.h>

#include "lib/frames/spelling.h"
#include "lib/frames/tiers.h"

/* A shorter hexadecimal number is more likely a constant than an address. */
enum { SHORTEST_ADDRESS = 6, RUST_HASH_SIZE = 16 };

/* A name, cut at the byte that is being looked at. */
struct scan {
    struct span before;
    struct span rest;
    bool is_native; /* So far it could be a symbol of C, C++ or Rust. */
};

static bool is_alphanumeric(char c) {
    return is_letter(c) || is_digit(c);
}

static bool is_in_version(char c) {
    return is_alphanumeric(c) || c == '_' || c == '.';
}

/* Removes the bytes at the start that pass the test, and returns how many they were. */
static size_t eat_run(struct span *text, bool (*test)(char)) {
    size_t size = 0;
    while (size < text->size && test(text->data[size]))
        size++;
    *text = span_skip(*text, size);
    return size;
}

/* Removes MARK and the run after it, if that has at least LEAST bytes. */
static bool eat_marked(struct span *text, const char *mark, bool (*test)(char), size_t least) {
    struct span rest = *text;
    if (!span_eat(&rest, span_of(mark)) || eat_run(&rest, test) < least)
        return false;
    *text = rest;
    return true;
}

static bool eat_number(struct span *text, const char *mark) {
    return eat_marked(text, mark, is_digit, 1);
}

/* WORDS ends with NULL, here and below. */
static bool eat_any(struct span *text, const char *const *words) {
    while (*words && !span_eat(text, span_of(*words)))
        words++;
    return *words;
}

static bool ends_in_any(struct span text, const char *const *words) {
    while (*words && !span_ends(text, span_of(*words)))
        words++;
    return *words;
}

static bool is_end_or(struct span rest, const char *followers) {
    return !rest.size || span_find(span_of(followers), rest.data[0]);
}

/* Each rule removes one unstable part from the start of REST, or returns false. */
typedef bool rule(const struct scan *scan, struct span *rest);

/* The copies and pieces that a compiler makes of a function. Java's `a.Cache.cold` is none. */
static bool eat_clone(const struct scan *scan, struct span *rest) {
    static const char *const numbered[] = {".isra.", ".constprop.", ".part.",   ".lto_priv.",
                                           ".cold.", ".llvm.",      ".__uniq.", ".specialized."};
    if (span_eat(rest, SPAN(" [clone ."))) {
        eat_run(rest, is_in_version);
        return span_eat(rest, SPAN("]"));
    }
    for (size_t i = 0; i < ARRAY_SIZE(numbered); i++)
        if (eat_number(rest, numbered[i]))
            return is_end_or(*rest, ".:@+");
    return scan->is_native && eat_any(rest, (const char *[]){".cold", ".localalias", NULL}) &&
           is_end_or(*rest, ":@+");
}

/* `@@GLIBC_2.2.5` or `@GLIBC_2.2.5`, but not `@plt`, nor a part of one of Microsoft's `?` names. */
static bool eat_version(const struct scan *scan, struct span *rest) {
    if (!span_eat(rest, SPAN("@")) || span_starts(scan->before, SPAN("?")))
        return false;
    bool is_default = span_eat(rest, SPAN("@"));
    struct span version = *rest;
    version.size = eat_run(rest, is_in_version);
    return version.size && is_end_or(*rest, ":+") &&
           (is_default || (version.data[0] >= 'A' && version.data[0] <= 'Z' &&
                           span_find(version, '_') && is_digit(span_last(version))));
}

/* `a.js:2:16`, `main:a.c:12`, `run (a.py:12)` and `{a.rs:12}::run`. A label such as `host=db:5432`
 * has no line. */
static bool eat_line(const struct scan *scan, struct span *rest) {
    if (span_last(scan->before) == ':' || !eat_number(rest, ":"))
        return false;
    eat_number(rest, ":");
    bool is_anonymous = span_starts(scan->before, SPAN("(anonymous "));
    if (rest->size && !span_equal(*rest, SPAN(")")) && !span_starts(*rest, SPAN("}::")) &&
        !(is_anonymous && span_starts(*rest, SPAN("):"))))
        return false;
    struct span name = scan->before, first_word = span_cut(&name, ' ');
    return !span_find(span_cut(&first_word, ':'), '=');
}

/* The classes that a JVM or a framework generates, and numbers as it goes. */
static bool eat_java_number(const struct scan *scan, struct span *rest) {
    static const char *const counted[] = {"$Proxy",         "jdk.proxy",           "jdk/proxy",
                                          "MethodAccessor", "ConstructorAccessor", NULL};
    static const char *const random[] = {"CGLIB$",     "Guice$",       "$HibernateProxy",
                                         "$ByteBuddy", "$MockitoMock", NULL};
    if (is_digit(rest->data[0]))
        return ends_in_any(scan->before, counted) && eat_number(rest, "");
    if (span_ends(scan->before, SPAN("$$Lambda"))) {
        bool has_number = eat_number(rest, "$");
        return eat_marked(rest, "/0x", is_hex_digit, 1) ||
               eat_marked(rest, ".0x", is_hex_digit, 1) || eat_number(rest, "/") ||
               eat_number(rest, ".") || has_number;
    }
    if (ends_in_any(scan->before, random))
        return eat_marked(rest, "$", is_alphanumeric, 1);
    if (!eat_number(rest, "$") || !is_end_or(*rest, "(:"))
        return false;
    /* The body of a lambda in `main` is the method `lambda$main$0`. */
    const char *dollar = span_find_last(scan->before, '$');
    return dollar && span_ends(span_between(scan->before.data, dollar), SPAN("lambda"));
}

/* An offset, a hidden class's address, what --addrs adds, and the hash of a Rust symbol. */
static bool eat_address(const struct scan *scan, struct span *rest) {
    if (span_starts(scan->before, SPAN("[")) && eat_marked(rest, " <", is_hex_digit, 1))
        return span_eat(rest, SPAN(">"));
    if (eat_marked(rest, "::h", is_hex_digit, RUST_HASH_SIZE))
        return is_end_or(*rest, ".:");
    return eat_marked(rest, "+0x", is_hex_digit, 1) ||
           eat_marked(rest, "/0x", is_hex_digit, SHORTEST_ADDRESS);
}

/* `[perf-1234.map]`, `[jitted-1234-56.so]`, and async-profiler's `[main tid=1234]`. */
static bool eat_process_id(const struct scan *scan, struct span *rest) {
    if (!ends_in_any(scan->before, (const char *[]){"perf", "jitted", NULL}) ||
        !eat_number(rest, "-"))
        return eat_number(rest, " tid=");
    eat_number(rest, "-");
    return span_starts(*rest, SPAN(".map")) ||
           (span_ends(scan->before, SPAN("jitted")) && span_starts(*rest, SPAN(".so")));
}

static bool apply_rules(struct scan *scan) {
    static rule *const rules[] = {eat_clone,       eat_version, eat_line,
                                  eat_java_number, eat_address, eat_process_id};
    /* No unstable part starts with a letter, and none is a whole name. */
    if (is_letter(scan->rest.data[0]) || !scan->before.size)
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
        struct span rest = scan->rest;
        if (rules[i](scan, &rest)) {
            scan->rest = rest;
            return true;
        }
    }
    return false;
}

static void add_code(struct buffer *out, struct span name, bool is_native) {
    struct scan scan = {.rest = name, .is_native = is_native};
    while (scan.rest.size) {
        scan.before = span_between(name.data, scan.rest.data);
        char c = scan.rest.data[0];
        if (c == '0' && !is_alphanumeric(span_last(scan.before)) &&
            eat_marked(&scan.rest, "0x", is_hex_digit, SHORTEST_ADDRESS)) {
            buffer_add(out, SPAN("0x..."));
        } else if (!apply_rules(&scan)) {
            /* A backtick ends the name of a library. */
            scan.is_native = c == '`' ? is_native : scan.is_native && c != '.' && c != '/';
            buffer_add_char(out, c);
            scan.rest = span_skip(scan.rest, 1);
        }
    }
}

static bool ends_in_thread_word(struct span text) {
    static const char *const words[] = {"thread", "worker", "pool"};
    for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
        size_t size = strlen(words[i]);
        if (text.size >= size && strncasecmp(span_end(text) - size, words[i], size) == 0)
            return true;
    }
    return false;
}

/* Below the root, as under a host's name, only a name such as `pool-7` is surely no function. */
static bool is_surely_thread(struct span name) {
    bool is_numbered = false;
    for (size_t at = 0; at < name.size; at++) {
        char c = name.data[at];
        if (c == '-' || c == '#')
            is_numbered |= ends_in_thread_word(span_head(name, at));
        else if (!is_alphanumeric(c) && c != '_' && c != '/')
            return false;
    }
    return is_numbered;
}

/* Drops the numbers that stand apart, as in `pool-1-thread-7`. That of `sha256sum` does not. */
static void add_thread(struct buffer *out, struct span name) {
    for (struct span rest = name; rest.size;) {
        struct span before = span_between(name.data, rest.data), after = rest;
        bool is_apart = before.size && span_find(SPAN("-_#/: "), rest.data[0]);
        if (is_apart)
            after = span_skip(after, 1);
        if ((is_apart || ends_in_thread_word(before)) && eat_run(&after, is_digit) &&
            is_end_or(after, "-_#/: ])")) {
            rest = after;
        } else {
            buffer_add_char(out, rest.data[0]);
            rest = span_skip(rest, 1);
        }
    }
}

void stable_name_add(struct buffer *out, const struct frame *frame, bool is_root) {
    struct span bare = frame->name, ending = span_skip(frame->text, bare.size);
    if (!ending.size && tiers_cut_java_mark(&bare))
        ending = SPAN("_[j]");
    bare = frame->untiered;
    if (span_starts(bare, SPAN("RegExp:"))) {
        buffer_add(out, bare);
    } else if (tiers_remove(frame->function).kind.size) {
        add_code(out, bare, false);
    } else if ((is_root && !ending.size && !span_find(bare, '=')) || is_surely_thread(bare)) {
        struct buffer code = {0};
        add_code(&code, bare, true);
        add_thread(out, buffer_span(&code));
        buffer_deinit(&code);
    } else {
        /* A hidden tag does not count, as the folded text of this frame would lack it. */
        add_code(out, bare, spelling_parse(frame->text).space != SPACE_JIT);
    }
    buffer_add(out, ending);
}
