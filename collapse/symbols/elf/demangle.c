#include "collapse/symbols/elf/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

enum {
    /* The C++ demangler's tables are on the stack, and grow with the symbol. */
    LONGEST_SYMBOL = 8 << 10,
    /* Back references let a short symbol stand for an endless name. */
    LONGEST_NAME = 1 << 20,
    HASH_DIGITS = 16,
};

struct sink {
    struct buffer *out;
    size_t start;
    jmp_buf too_long;
};

static void receive(const char *text, size_t size, void *context) {
    struct sink *sink = context;
    if (sink->out->size - sink->start + size > LONGEST_NAME)
        longjmp(sink->too_long, 1);
    buffer_add(sink->out, (struct span){text, size});
}

typedef int demangler(const char *symbol, int options, demangle_callbackref receive, void *context);

static bool attempt(demangler *run, int options, const char *symbol, struct buffer *out) {
    struct sink sink = {.out = out, .start = out->size};
    if (setjmp(sink.too_long) == 0) {
        if (run(symbol, options, receive, &sink))
            return true;
    }
    out->size = sink.start;
    return false;
}

static bool demangle_symbol(struct buffer *out, struct span symbol) {
    char *text = xstrndup(symbol.data, symbol.size);
    /* A legacy Rust symbol, which ends in a hash, is a valid C++ one too. So Rust goes first. */
    bool may_be_rust = span_starts(symbol, SPAN("_R")) || span_search(symbol, SPAN("17h"));
    bool done = (may_be_rust && attempt(rust_demangle_callback, DMGL_NO_OPTS, text, out)) ||
                attempt(cplus_demangle_v3_callback, DMGL_NO_RECURSE_LIMIT, text, out);
    free(text);
    return done;
}

static bool cut_rust_hash(struct span *name) {
    if (name->size <= HASH_DIGITS ||
        !span_all(span_skip(*name, name->size - HASH_DIGITS), is_hex_digit))
        return false;
    struct span path = span_head(*name, name->size - HASH_DIGITS);
    if (!span_eat_end(&path, SPAN("::h")))
        return false;
    *name = path;
    return true;
}

/* A C++ demangler splits a legacy Rust symbol but leaves its escapes. This joins it again. */
static bool demangle_rust_path(struct buffer *out, struct span path) {
    struct buffer symbol = {0};
    buffer_add_string(&symbol, "_ZN");
    while (path.size) {
        const char *end = span_search(path, SPAN("::"));
        struct span part = end ? span_between(path.data, end) : path;
        buffer_printf(&symbol, "%zu%.*s", part.size, SPAN_ARGS(part));
        path = span_skip(path, part.size + (end ? 2 : 0));
    }
    buffer_add_string(&symbol, "17h0123456789abcdefE");
    bool done = attempt(rust_demangle_callback, DMGL_NO_OPTS, buffer_string(&symbol), out);
    buffer_deinit(&symbol);
    return done;
}

static bool finish_rust_name(struct buffer *out, struct span name) {
    /* LLVM marks the copies that it makes for link-time optimisation. */
    const char *copy_mark = span_search(name, SPAN(".llvm."));
    if (copy_mark) {
        name = span_between(name.data, copy_mark);
        span_eat_end(&name, SPAN(" ("));
    }
    bool hashed = cut_rust_hash(&name);
    bool escaped = span_find(name, '$') &&
                   (span_search(name, SPAN("$LT$")) || span_search(name, SPAN("$u7b$")));
    if ((hashed || escaped) && demangle_rust_path(out, name))
        return true;
    if (hashed)
        buffer_add(out, name);
    return hashed;
}

bool demangle(struct buffer *out, struct span symbol) {
    /* DTrace writes module`symbol. */
    const char *tick = span_find(symbol, '`');
    if (tick) {
        buffer_add(out, span_between(symbol.data, tick + 1));
        symbol = span_between(tick + 1, span_end(symbol));
    }
    bool mangled = span_starts(symbol, SPAN("_Z")) || span_starts(symbol, SPAN("_R"));
    /* @plt and symbol versions are the linker's, not part of the mangling. */
    const char *suffix = span_find(symbol, '@');
    struct span name = suffix ? span_between(symbol.data, suffix) : symbol;
    bool done = name.size <= LONGEST_SYMBOL &&
                ((mangled && demangle_symbol(out, name)) || finish_rust_name(out, name));
    buffer_add(out, done ? span_skip(symbol, name.size) : symbol);
    return done;
}
