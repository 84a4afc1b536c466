#include "lib/profile/place.h"

#include "lib/base/alloc.h"

static bool is_in_library_name(char c) {
    return !span_find(SPAN(":<>\"'"), c);
}

/* Other backticks are in regular expressions, in quotations, and in Microsoft's C++ names. */
static void cut_library(struct place *place) {
    struct span function = place->function, library = span_cut(&function, '`');
    if (function.size && span_all(library, is_in_library_name) && span_last(library) != ' ') {
        place->library = library;
        place->function = function;
    }
}

/* Removes and returns what follows the last colon. With no colon that is empty. */
static struct span cut_last_field(struct span *text) {
    const char *colon = span_find_last(*text, ':');
    struct span field = span_between(colon ? colon + 1 : span_end(*text), span_end(*text));
    text->size -= field.size + (colon != NULL);
    return field;
}

/*
 * V8 writes `KIND:NAME SCRIPT:LINE`, perhaps with a column. FUNCTION is what is left of a name
 * without its last two fields, and this says whether those were V8's own.
 */
static bool is_part_of_v8_name(struct span function) {
    static const char *const kinds[] = {"JS",   "LazyCompile", "Function",           "Script",
                                        "Eval", "RegExp",      "InterpretedFunction"};
    struct span rest = function, kind = span_cut(&rest, ':');
    bool is_v8 = false;
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
        is_v8 |= span_equal(kind, span_of(kinds[i]));
    if (!is_v8 || span_starts(rest, SPAN(":")))
        return false;
    if (!rest.size || span_equal(kind, SPAN("RegExp")))
        return true;
    return span_find(rest, ' ') && !span_all(cut_last_field(&rest), is_digit);
}

static bool is_in_extension(char c) {
    return is_letter(c) || is_digit(c) || c == '+';
}

static bool is_source_file(struct span file, struct span function) {
    struct span base = span_basename(file);
    if (!base.size || span_all(base, is_digit) || span_starts(file, SPAN("//")) ||
        span_search(file, SPAN(" - ")))
        return false;
    const char *dot = span_find_last(base, '.');
    if (dot)
        return dot > base.data && span_all(span_between(dot + 1, span_end(base)), is_in_extension);
    /* Only the headers of C++ and the inventions of compilers have no extension. */
    return span_equal(file, SPAN("??")) || (base.data[0] == '<' && span_last(base) == '>') ||
           span_search(function, SPAN("::")) || span_starts(function, SPAN("operator"));
}

static void cut_source(struct place *place) {
    struct span function = place->function;
    uint64_t line;
    if (!span_to_decimal(cut_last_field(&function), &line) || line > UINT32_MAX)
        return;
    struct span file = cut_last_field(&function);
    if (!function.size || span_last(function) == ':' || !is_source_file(file, function) ||
        is_part_of_v8_name(function))
        return;
    place->function = function;
    /* perf writes `??:0` for a line that it does not know. */
    if (span_equal(file, SPAN("??")))
        return;
    place->file = file;
    place->line = (uint32_t)line;
}

struct place place_split(struct span name) {
    struct place place = {
        .library = SPAN(""), .function = tag_strip(name), .file = SPAN(""), .tag = tag_of(name)};
    cut_library(&place);
    cut_source(&place);
    return place;
}
