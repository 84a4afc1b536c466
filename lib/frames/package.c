#include "lib/frames/package.h"

#include "lib/base/alloc.h"

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool is_in_word(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

static bool is_in_import_path(char c) {
    return is_in_word(c) || span_find(SPAN("./-%"), c);
}

static bool is_in_package_name(char c) {
    return !is_upper(c);
}

/* As strchr, which costs a call for each byte of a name. */
static inline bool is_any(char c, const char *set) {
    while (*set && *set != c)
        set++;
    return *set == c;
}

/* The start of TEXT, up to any of the characters of ENDS. */
static struct span before_any(struct span text, const char *ends) {
    size_t size = 0;
    while (size < text.size && !is_any(text.data[size], ends))
        size++;
    return span_head(text, size);
}

/* The end of TEXT, after the last of any of the characters of STARTS. */
static struct span after_any(struct span text, const char *starts) {
    size_t at = text.size;
    while (at && !is_any(text.data[at - 1], starts))
        at--;
    return span_skip(text, at);
}

/* What follows the last MARK. Empty if there is none. */
static struct span after_last(struct span text, struct span mark) {
    const char *start = span_end(text);
    for (const char *at; (at = span_search(text, mark)); text = span_between(start, span_end(text)))
        start = at + mark.size;
    return span_between(start, span_end(text));
}

static bool is_among(struct span word, const char *words) {
    for (struct span rest = span_of(words); rest.size;)
        if (span_equal(word, span_cut(&rest, ' ')))
            return true;
    return false;
}

/* TEXT up to the end of the script that it names, as in `run (app/db.py:9)`. Empty if none. */
static struct span through_script(struct span text) {
    for (struct span rest = text; span_cut(&rest, '.'), rest.size;) {
        struct span extension = before_any(span_head(rest, 4), ":)?");
        bool has_name = rest.data - text.data > 1 && rest.data[-2] != '.';
        if (has_name && is_among(extension, "js mjs cjs jsx ts tsx py rb php"))
            return span_between(text.data, span_end(extension));
    }
    return SPAN("");
}

/*
 * An installed package, or else the script's folder. A relative path starts with its package. If
 * the path is hidden the file stands for the folder, whose name may be private.
 */
static struct span of_script(struct span script, bool is_hidden) {
    struct span installed = after_last(script, SPAN("node_modules/")), rest = installed;
    if (span_starts(installed, SPAN("@")))
        span_cut(&rest, '/');
    if (installed.size)
        return span_between(installed.data, span_end(before_any(rest, "/")));
    if ((installed = after_last(script, SPAN("-packages/"))).size)
        return before_any(installed, "/.");
    if ((installed = after_last(script, SPAN("/gems/"))).size)
        return before_any(installed, "/");
    if (span_search(script, SPAN("<node>/")))
        return SPAN("node");
    if (span_search(script, SPAN("/lib/python")) || span_search(script, SPAN("/lib/ruby/")))
        return SPAN("stdlib");
    struct span path = after_any(script, " (:"), file = after_any(path, "/");
    if (is_hidden && (script.data[0] == '/' || path.size < script.size))
        return file;
    if (!span_find(SPAN("/."), path.data[0]))
        return before_any(path, "/");
    path.size -= MIN(file.size + 1, path.size);
    return after_any(path, "/.").size ? after_any(path, "/") : file;
}

/* `java.util` or `org.apache.kafka`: the start of the words before the class. */
static struct span of_java(struct span name) {
    struct span root = before_any(name, "./");
    int parts = is_among(root, "java javax jdk sun scala kotlin") ? 2
                : root.size == 2 || is_among(root, "com org net") ? 3
                                                                  : 0;
    size_t end = 0;
    for (size_t at = 0; at + 1 < name.size; at++) {
        if (name.data[at] != '.' && name.data[at] != '/')
            continue;
        end = parts-- > 0 ? at : end;
        if (is_upper(name.data[at + 1]))
            return span_head(name, end);
    }
    return SPAN("");
}

/* Go's import path, as in `net/http.(*conn).serve`, or a Java package. */
static struct span of_dotted(struct span name) {
    if (name.size > 1 && name.data[0] == 'L' && span_find(name, '/'))
        name = span_skip(name, 1);
    name = before_any(name, "$[:;");
    if (!name.size || !is_letter(name.data[0]) || is_upper(name.data[0]) ||
        !span_all(name, is_in_import_path))
        return SPAN("");
    struct span java = of_java(name), rest = after_any(name, "/"), last = before_any(rest, ".");
    bool has_host = span_find(before_any(name, "/"), '.') && rest.size < name.size;
    if (java.size && !has_host)
        return java;
    if (last.size && is_upper(last.data[0]))
        return span_between(name.data, last.data - 1);
    /* In C a dot starts the suffix of a compiler's copy, and in a program's name a version. */
    struct span member = before_any(span_skip(rest, MIN(last.size + 1, rest.size)), ".");
    if (!span_all(last, is_in_package_name) || last.size == rest.size ||
        (member.size && is_digit(member.data[0])) ||
        is_among(member, "isra constprop part cold llvm lto_priv localalias"))
        return SPAN("");
    return span_between(name.data, span_end(last));
}

/* What a function's name tells. A class counts as a namespace only if TAKES_CLASS. */
static struct span of_function(struct span name, bool takes_class) {
    /* Rust's `<&mut T as Trait>::f` belongs to T. */
    while (span_eat(&name, SPAN("<")) || span_eat(&name, SPAN("&")))
        ;
    name = before_any(name, "(<");
    const char *trait = span_search(name, SPAN(" as "));
    name = trait ? span_between(name.data, trait) : name;
    struct span rest = name, first = before_any(span_cut_last_word(&rest), ":");
    const char *scope = span_search(name, SPAN("::"));
    if (scope)
        first = after_any(span_between(name.data, scope), " *&");
    if (scope && first.size && span_all(first, is_in_word))
        return takes_class || !is_upper(first.data[0]) ? first : SPAN("");
    return of_dotted(first);
}

/* `libc` for libc.so.6. Empty for a program. */
static struct span of_shared_library(struct span library) {
    const char *end = span_search(library, SPAN(".so."));
    if (end)
        return span_between(library.data, end);
    return span_eat_end(&library, SPAN(".so")) ? library : SPAN("");
}

struct span package_of(const struct frame *frame) {
    struct span library = frame->library, function = frame->function;
    if (frame->space == SPACE_KERNEL || span_starts(library, SPAN("[kernel")))
        return SPAN("kernel");
    if (frame->kind != FRAME_CODE && frame->kind != FRAME_PLACEHOLDER)
        return SPAN("");
    if (frame->kind == FRAME_PLACEHOLDER && !library.size)
        return of_shared_library(before_any(span_skip(function, 1), "]"));
    if (span_search(function, SPAN(" node:")))
        return SPAN("node");
    if (span_search(function, SPAN("<frozen ")))
        return SPAN("stdlib");
    /* Only a frame with no library always has its hidden file. A graph is the same without the
     * rest. */
    struct span script = through_script(frame->hides_file && library.size ? SPAN("") : frame->file);
    if (script.size)
        return of_script(script, frame->hides_file);
    if ((script = through_script(function)).size)
        return of_script(script, false);
    /* The file of JIT code is a map or a dump. */
    if (frame->space == SPACE_JIT || span_starts(library, SPAN("[JIT]")))
        library = SPAN("");
    /* A program holds all that was linked into it, such as crates, so there the name comes first.
     */
    struct span package = of_shared_library(library);
    package = package.size ? package : of_function(function, !library.size);
    return package.size ? package : library;
}
