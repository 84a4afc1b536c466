#include "collapse/readers/perf_script/frame_line.h"

#include "collapse/locations/space.h"

enum { PAGE_SIZE_FIELDS = 2, PHYSICAL_ADDRESS_COLUMNS = 16 };

static const uint64_t LOWEST_KERNEL_ADDRESS = 0xffff000000000000;

static bool starts_like_dso(struct span text) {
    return span_starts(text, SPAN("/")) || span_starts(text, SPAN("["));
}

/* The `(` after a space that the last byte closes. A path may have unbalanced ones of its own. */
static const char *find_dso(struct span text) {
    if (span_last(text) != ')')
        return NULL;
    /* The usual case is a path with no parentheses of its own. */
    const char *last = span_find_last(text, '(');
    if (last && last > text.data && is_blank(last[-1]) &&
        starts_like_dso(span_between(last + 1, span_end(text))) &&
        !span_find(span_between(last, span_end(text) - 1), ')'))
        return last;
    const char *balanced = NULL, *path = NULL;
    long open = 0;
    for (size_t at = text.size; at-- > 1 && !(path && (balanced || open < 0));) {
        open += (text.data[at] == ')') - (text.data[at] == '(');
        if (text.data[at] != '(')
            continue;
        bool spaced = is_blank(text.data[at - 1]);
        if (spaced && !path && starts_like_dso(span_skip(text, at + 1)))
            path = text.data + at;
        if (open == 0 && !balanced)
            balanced = text.data + at;
    }
    if (!balanced || !is_blank(balanced[-1]))
        return path;
    /* In `(/lib/a (b)` the balanced group is the end of a path that never closed. */
    bool path_closed = !path || path >= balanced ||
                       span_last(span_trim_end(span_between(path, balanced))) == ')' ||
                       starts_like_dso(span_between(balanced + 1, span_end(text))) ||
                       span_find(span_between(path, balanced), ')');
    return path_closed ? balanced : path;
}

/* Removes a last `+0xOFFSET`, and says whether there was one. */
static bool cut_offset(struct span *text, uint64_t *offset) {
    size_t size = text->size;
    while (size && is_hex_digit(text->data[size - 1]))
        size--;
    struct span name = span_head(*text, size);
    if (!span_eat_end(&name, SPAN("+0x")) || !span_to_hex(span_skip(*text, size), offset))
        return false;
    *text = name;
    return true;
}

bool frame_line_has_dso(struct span text) {
    text = span_trim_end(text);
    const char *dso = find_dso(text);
    return dso && (starts_like_dso(span_between(dso + 1, span_end(text))) ||
                   span_find(span_between(dso, span_end(text)), '/') ||
                   span_ends(text, SPAN("(inlined)")));
}

bool frame_line_parse(struct span text, struct frame_line *parsed) {
    *parsed = (struct frame_line){.frame = {.module = SPAN(""), .file = SPAN("")}};
    struct raw_frame *frame = &parsed->frame;
    text = span_trim_end(text);
    if (!span_to_hex(span_cut_word(&text), &frame->address))
        return false;
    const char *dso = find_dso(text);
    if (dso) {
        frame->module = span_between(dso + 1, span_end(text) - 1);
        /* -F +dsoff adds the offset into the file. */
        cut_offset(&frame->module, &(uint64_t){0});
        span_eat_end(&frame->module, SPAN(" (deleted)"));
        text = span_between(text.data, dso);
    }
    frame->function = span_trim(text);
    parsed->has_offset = cut_offset(&frame->function, &parsed->offset);
    frame->inlined = span_equal(frame->module, SPAN("inlined"));
    if (frame->inlined)
        frame->module = SPAN("[unknown]");
    if (dso)
        frame->space = space_of_module(frame->module);
    else if (frame->address >= LOWEST_KERNEL_ADDRESS)
        frame->space = SPACE_KERNEL;
    return true;
}

/* TEXT is `file:line`, or anything else that perf knew of the source. */
static void set_source(struct raw_frame *frame, struct span text) {
    const char *colon = span_find_last(text, ':');
    uint64_t line = 0;
    frame->has_line = colon && colon > text.data &&
                      span_to_decimal(span_between(colon + 1, span_end(text)), &line) &&
                      line <= UINT32_MAX && (colon[1] != '0' || colon + 2 == span_end(text));
    frame->file = frame->has_line ? span_between(text.data, colon) : text;
    frame->line = (uint32_t)line;
    frame->shows_folder = true;
}

void frame_line_add_source(struct frame_line *parsed, struct span line, bool keep) {
    line = span_trim(line);
    parsed->frame.inlined |= span_eat_end(&line, SPAN("(inlined)"));
    /* Without line information perf writes `libc.so.6[27b25]` or `[kernel.kallsyms][ffff…]`. */
    for (const char *open; span_last(line) == ']' && (open = span_find_last(line, '['));)
        line = span_between(line.data, open);
    if (keep)
        set_source(&parsed->frame, span_trim(line));
}

static const char *const TRAILERS[] = {" ABI:", " ilen:", " insn:", " IPC:"};

/* `0x401000/0x402000/P/-/-/0` */
static bool is_branch(struct span word) {
    return span_starts(word, SPAN("0x")) && span_search(word, SPAN("/0x"));
}

/* What -F +cgroup prints. The `/app/main.js:12` that ends a JIT's name for a function is none. */
static bool is_cgroup(struct span word) {
    const char *colon = span_find_last(word, ':');
    if (span_last(word) == ')' ||
        (colon && span_all(span_between(colon + 1, span_end(word)), is_digit)))
        return false;
    return span_starts(word, SPAN("/")) || span_equal(word, SPAN("unknown"));
}

/* `4K`, `1024M`, or `N/A` for an address that was not mapped. */
static bool is_page_size(struct span word) {
    return span_equal(word, SPAN("N/A")) ||
           (word.size > 1 && span_find(SPAN("KMG"), span_last(word)) &&
            span_all(span_head(word, word.size - 1), is_digit));
}

struct span frame_line_without_page_sizes(struct span text) {
    for (int field = 0; field < PAGE_SIZE_FIELDS; field++) {
        struct span before = text, word = span_cut_last_word(&before);
        if (!is_page_size(word) || word.data == text.data || word.data[-1] != ' ')
            break;
        text = span_between(text.data, word.data - 1);
    }
    return text;
}

/* -F +phys_addr fills sixteen columns, with no blank to set them off. */
static struct span without_physical_address(struct span text) {
    struct span before = text, word = span_cut_last_word(&before);
    before = span_trim_end(before);
    bool is_address = before.size && span_all(word, is_hex_digit) &&
                      span_end(word) - span_end(before) == PHYSICAL_ADDRESS_COLUMNS;
    return is_address ? before : text;
}

struct span frame_line_without_numbers(struct span text) {
    for (size_t i = 0; i < ARRAY_SIZE(TRAILERS); i++) {
        const char *start = span_search(text, span_of(TRAILERS[i]));
        if (start)
            text = span_between(text.data, start);
    }
    /* This is the usual case, in which the dso is the last field. */
    if (span_last(text) == ')')
        return text;
    text = without_physical_address(frame_line_without_page_sizes(text));
    for (struct span rest = text; is_branch(span_cut_last_word(&rest));)
        text = rest;
    return text;
}

struct span frame_line_without_trailer(struct span text) {
    text = frame_line_without_numbers(text);
    struct span before = text;
    if (is_cgroup(span_cut_last_word(&before)))
        text = before;
    /* Whatever else follows the dso is no part of the frame either. */
    const char *close = span_find_last(text, ')');
    struct span frame = close ? span_between(text.data, close + 1) : text;
    const char *dso = find_dso(frame);
    return dso && starts_like_dso(span_between(dso + 1, span_end(frame))) ? frame : text;
}

static bool is_in_number(char c) {
    return is_hex_digit(c) || is_blank(c);
}

bool frame_line_is_trailer(struct span line) {
    for (size_t i = 0; i < ARRAY_SIZE(TRAILERS); i++)
        if (span_starts(line, span_of(TRAILERS[i])))
            return true;
    /* -F +srccode writes `|12  source text`. */
    if (line.size > 1 && line.data[0] == '|')
        return is_digit(line.data[1]);
    if (!span_starts(line, SPAN(" ")))
        return false;
    struct span rest = line, word = span_cut_word(&rest),
                numbers = frame_line_without_page_sizes(line);
    return (!numbers.size || span_all(numbers, is_in_number) || is_branch(word) ||
            (word.data == line.data + 1 && is_cgroup(word)) ||
            (span_search(word, SPAN("/-/")) && span_find(word, '+')));
}
