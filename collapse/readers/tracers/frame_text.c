#include "collapse/readers/tracers/frame_text.h"

#include "collapse/locations/space.h"

/* A shorter run of hexadecimal letters, such as `add`, is a name. */
enum { SHORTEST_LEADING_ADDRESS = 6, SHORTEST_LONE_ADDRESS = 8 };

struct span frame_text_unquote(struct span text) {
    if (span_last(text) == '\'' && text.size > 2 && span_eat(&text, SPAN("b'")))
        text.size--;
    return text;
}

/* Removes a leading `ADDRESS`, libbpf's `#N ADDRESS` or SystemTap's `ADDRESS :`. */
static void cut_address(struct span *text, struct raw_frame *frame) {
    struct span rest = *text, word = span_cut_word(&rest);
    if (span_starts(word, SPAN("#")) && span_all(span_skip(word, 1), is_digit))
        word = span_cut_word(&rest);
    size_t shortest = rest.size ? SHORTEST_LEADING_ADDRESS : SHORTEST_LONE_ADDRESS;
    uint64_t address;
    if (!span_to_hex(word, &address) || (!is_digit(word.data[0]) && word.size < shortest))
        return;
    frame->address = address;
    *text = span_trim(rest);
    span_eat(text, SPAN(": "));
    /* This is libbpf's word for an address with no symbol. */
    if (span_equal(*text, SPAN("Unknown")))
        text->size = 0;
}

/* Removes a trailing `+OFFSET` or `+OFFSET/SIZE`. */
static bool cut_offset(struct span *text) {
    const char *plus = span_find_last(*text, '+');
    if (!plus)
        return false;
    struct span size = span_between(plus + 1, span_end(*text)), offset = span_cut(&size, '/');
    uint64_t number;
    if (!span_to_hex(offset, &number) || !is_digit(offset.data[0]) ||
        (size.size && !span_to_hex(size, &number)))
        return false;
    *text = span_between(text->data, plus);
    return true;
}

struct span frame_text_without_offset(struct span text) {
    cut_offset(&text);
    return text;
}

/* Removes bpftrace's `@file:line`. Both a symbol and a path may hold another `@`. */
static void cut_source_line(struct span *text, struct raw_frame *frame) {
    const char *colon = span_find_last(*text, ':');
    uint64_t line;
    if (!colon || !span_to_decimal(span_between(colon + 1, span_end(*text)), &line))
        return;
    for (struct span file = span_between(text->data, colon); span_find(file, '@');) {
        struct span before = span_cut(&file, '@');
        if (!frame->inlined && !cut_offset(&before))
            continue;
        *text = span_between(text->data, file.data - 1);
        frame->file = file;
        frame->has_line = line && line <= UINT32_MAX;
        frame->line = frame->has_line ? (uint32_t)line : 0;
        return;
    }
}

/* Removes a trailing `(/path)` or `([name])`. */
static void cut_path(struct span *text, struct raw_frame *frame) {
    if (span_last(*text) != ')')
        return;
    const char *open = text->data;
    if (!span_starts(*text, SPAN("(/")) && !span_starts(*text, SPAN("(["))) {
        const char *blank = span_search(*text, SPAN(" (/"));
        if (!blank && !(blank = span_search(*text, SPAN(" (["))))
            return;
        open = blank + 1;
    }
    frame->module = span_between(open + 1, span_end(*text) - 1);
    *text = span_trim_end(span_between(text->data, open));
}

/* Removes a trailing `[module]`. Names have brackets too, so it must follow an offset or no name.
 */
static void cut_module(struct span *text, struct raw_frame *frame) {
    if (span_last(*text) != ']')
        return;
    const char *open = span_find_last(*text, '[');
    if (open && open > text->data && open[-1] == '[')
        open--; /* The module is a map such as [vdso]. */
    if (!open)
        return;
    struct span name = span_trim_end(span_between(text->data, open)), bare = name;
    bool follows_name =
        span_end(name) < open && (cut_offset(&bare) || span_equal(name, SPAN("[unknown]")));
    if (!follows_name && (name.size || !frame->address))
        return;
    frame->module = span_between(open + 1, span_end(*text) - 1);
    *text = name;
}

struct raw_frame frame_text_parse(struct span text) {
    struct raw_frame frame = {.module = SPAN("")};
    text = frame_text_unquote(text);
    span_eat_end(&text, SPAN(" (inexact)"));
    frame.inlined = span_eat_end(&text, SPAN(" (inlined)"));
    cut_address(&text, &frame);
    text = frame_text_unquote(text);
    frame.inlined |= span_eat(&text, SPAN("[inlined] "));
    cut_path(&text, &frame);
    if (!frame.module.size)
        cut_module(&text, &frame);
    cut_offset(&frame.module);
    span_eat_end(&frame.module, SPAN(" (deleted)"));
    cut_source_line(&text, &frame);
    cut_offset(&text);
    bool is_address = span_starts(text, SPAN("0x")) && span_to_hex(text, &frame.address);
    frame.function = is_address ? SPAN("") : text;
    frame.space =
        span_equal(frame.module, SPAN("kernel")) ? SPACE_KERNEL : space_of_module(frame.module);
    return frame;
}

bool frame_text_is_kernel(const struct raw_frame *frame) {
    static const char *const prefixes[] = {"entry_SYSCALL",
                                           "entry_INT80",
                                           "do_syscall_",
                                           "system_call",
                                           "ret_from_",
                                           "asm_",
                                           "el0t_",
                                           "el1h_",
                                           "secondary_startup",
                                           "common_startup",
                                           "__primary_switched",
                                           "__secondary_switched",
                                           "unix`",
                                           "genunix`",
                                           "kernel`",
                                           "mach_kernel`"};
    if (frame->space == SPACE_KERNEL || frame->address >> 48 == 0xffff)
        return true;
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (span_starts(frame->function, span_of(prefixes[i])))
            return true;
    return false;
}
