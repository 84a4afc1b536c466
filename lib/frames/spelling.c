#include "lib/frames/spelling.h"

#include "lib/base/alloc.h"

enum { TAG_SIZE = sizeof "_[k]" - 1 };

enum tag spelling_cut_tag(struct span *text) {
    if (text->size < TAG_SIZE)
        return TAG_NONE;
    const char *tag = span_end(*text) - TAG_SIZE;
    if (tag[3] != ']' || tag[0] != '_' || tag[1] != '[' || !span_find(SPAN("k.jiw"), tag[2]))
        return TAG_NONE;
    text->size -= TAG_SIZE;
    return (enum tag)tag[2];
}

void spelling_add_tag(struct buffer *out, enum tag tag) {
    if (tag)
        buffer_add(out, (struct span){(char[]){'_', '[', (char)tag, ']'}, TAG_SIZE});
}

enum tag spelling_tag_of(const struct frame *frame) {
    static const enum tag by_space[] = {TAG_USER, TAG_KERNEL, TAG_JIT, TAG_NONE};
    return frame->is_inlined ? TAG_INLINED : frame->is_waker ? TAG_WAKER : by_space[frame->space];
}

void spelling_set_tag(struct frame *frame, enum tag tag) {
    frame->space = tag == TAG_USER     ? SPACE_USER
                   : tag == TAG_KERNEL ? SPACE_KERNEL
                   : tag == TAG_JIT    ? SPACE_JIT
                                       : SPACE_UNKNOWN;
    frame->is_inlined = tag == TAG_INLINED;
    frame->is_waker = tag == TAG_WAKER;
}

static bool is_in_library_name(char c) {
    return !span_find(SPAN(":<>\"'"), c);
}

/* Other backticks are in regular expressions, in quotations, and in Microsoft's C++ names. */
static void cut_library(struct frame *frame) {
    struct span function = frame->function, library = span_cut(&function, '`');
    if (function.size && span_all(library, is_in_library_name) && span_last(library) != ' ') {
        frame->library = library;
        frame->function = function;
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

static void cut_source(struct frame *frame) {
    struct span function = frame->function;
    uint64_t line;
    if (!span_to_decimal(cut_last_field(&function), &line) || line > UINT32_MAX)
        return;
    struct span file = cut_last_field(&function);
    if (!function.size || span_last(function) == ':' || !is_source_file(file, function) ||
        is_part_of_v8_name(function))
        return;
    frame->function = function;
    /* perf writes `??:0` for a line that it does not know. */
    if (span_equal(file, SPAN("??")))
        return;
    frame->file = file;
    frame->line = (uint32_t)line;
}

/* py-spy writes `run (app.py:9)` and rbspy `run - app.rb:9`. Graphs show such a name whole. */
static void read_profiler_source(struct frame *frame) {
    struct span rest = frame->function;
    struct span mark = span_eat_end(&rest, SPAN(")")) ? SPAN(" (") : SPAN(" - ");
    uint64_t line;
    if (!is_digit(span_last(rest)) || !span_to_decimal(cut_last_field(&rest), &line) ||
        line > UINT32_MAX)
        return;
    const char *at = span_search(rest, mark);
    if (!at || at == rest.data)
        return;
    struct span file = span_between(at + mark.size, span_end(rest));
    if (!is_source_file(file, SPAN("")) && !span_starts(file, SPAN("<frozen ")))
        return;
    frame->bare = span_between(rest.data, at);
    frame->file = file;
    frame->line = (uint32_t)line;
}

static enum frame_kind kind_of(struct span text, struct span function) {
    if (span_starts(function, SPAN("[")) && span_last(function) == ']')
        return span_equal(text, WAIT_FRAME)              ? FRAME_WAIT
               : span_starts(function, SPAN("[unknown")) ? FRAME_UNKNOWN
                                                         : FRAME_PLACEHOLDER;
    return span_starts(function, SPAN("0x"))    ? FRAME_PLACEHOLDER
           : span_equal(text, WAKER_MARK_FRAME) ? FRAME_WAKER_MARK
           : span_equal(text, SPAN("-"))        ? FRAME_DIVIDER
                                                : FRAME_CODE;
}

struct frame spelling_parse(struct span text) {
    struct frame frame = {
        .text = text, .name = text, .library = SPAN(""), .module = SPAN(""), .file = SPAN("")};
    spelling_set_tag(&frame, spelling_cut_tag(&frame.name));
    frame.function = frame.untiered = frame.name;
    cut_library(&frame);
    cut_source(&frame);
    frame.bare = frame.function;
    if (!frame.file.size)
        read_profiler_source(&frame);
    frame.kind = kind_of(text, frame.function);
    return frame;
}

void spelling_set_source(struct frame *frame, struct span file, uint32_t line) {
    struct span rest = frame->function;
    uint64_t shown_line;
    frame->hides_file = !frame->file.size;
    if (frame->hides_file && span_to_decimal(cut_last_field(&rest), &shown_line) &&
        shown_line == line &&
        (span_eat_end(&rest, file) || span_eat_end(&rest, span_basename(file))) &&
        span_eat_end(&rest, SPAN(":")) && rest.size)
        frame->function = frame->bare = rest;
    frame->file = file;
    frame->line = line;
}
