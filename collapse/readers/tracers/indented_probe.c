#include "collapse/readers/tracers/indented_probe.h"

#include "collapse/readers/tracers/indented_line.h"

enum { BCC_COUNT_INDENT = 8 };

static bool is_memleak_stack(struct span line) {
    return span_eat_end(&line, SPAN(" allocations from stack")) &&
           span_all(span_cut_last_word(&line), is_digit) && span_ends(line, SPAN(" bytes in "));
}

/* BCC's trace ends its heading with the columns PID, TID, COMM and FUNC, and perhaps a dash. */
static bool is_trace_heading(struct span line) {
    span_eat_end(&line, SPAN("-"));
    return span_equal(span_cut_last_word(&line), SPAN("FUNC")) &&
           span_equal(span_cut_last_word(&line), SPAN("COMM")) &&
           span_equal(span_cut_last_word(&line), SPAN("TID"));
}

const char *stack_counts_refusal(struct span start) {
    while (start.size) {
        struct span line = span_trim(span_cut(&start, '\n'));
        if (is_memleak_stack(line))
            return "this is a report of BCC's memleak, which repeats only the largest stacks at "
                   "intervals; for a whole heap, fold a jemalloc or pprof profile";
        if (is_trace_heading(line))
            return "this is a log of BCC's trace, which has no counts; count the same probe with "
                   "stackcount";
    }
    return NULL;
}

static bool is_systemtap_frame(struct span text) {
    uint64_t address;
    struct span word = span_cut_word(&text);
    text = span_trim(text);
    return span_starts(word, SPAN("0x")) && span_to_hex(word, &address) &&
           (!text.size || span_starts(text, SPAN(": ")) || span_starts(text, SPAN("[")));
}

/* A tab, and an address padded to 16 columns. With -F +phys_addr a lone number follows the last. */
static bool is_perf_frame(struct span line) {
    return span_eat(&line, SPAN("\t")) && line.size > 16 && line.data[16] == ' ' &&
           span_all(span_trim_start(span_head(line, 16)), is_hex_digit);
}

/* Whether only a tracer would print the line LAST and then the line COUNT. */
static bool is_distinctive(const struct indented_line *last, const struct indented_line *count) {
    if (count->keys.size && last->indent < DTRACE_FRAME_INDENT)
        return false;
    if (last->kind == LINE_TASK || last->kind == LINE_PARTY)
        return count->indent <= BCC_COUNT_INDENT;
    struct span rest = last->text;
    return last->kind == LINE_TEXT &&
           (span_find(span_cut_word(&rest), '`') || is_systemtap_frame(last->text));
}

bool stack_counts_recognise(struct span start, bool whole) {
    (void)whole;
    if (stack_counts_refusal(start))
        return true;
    bool after_blank = false, has_unit = false, after_perf_frame = false;
    for (struct indented_line last = {.kind = LINE_BLANK}; start.size;) {
        struct span text = span_cut(&start, '\n');
        struct indented_line line = indented_line_parse(text);
        has_unit |= line.unit != NULL;
        /* A stack below BCC's heading, or a frame of SystemTap's, needs no count to be known. */
        if ((last.unit && line.indent && line.kind != LINE_BLANK) ||
            (line.indent == 1 && is_systemtap_frame(line.text)))
            return true;
        if (line.kind == LINE_NUMBER || line.kind == LINE_NO_COUNT) {
            struct span rest = start;
            /* perf pads a lone address or thread id too, but never puts a blank line after one. */
            bool stands_alone = !after_blank && !span_trim(span_cut(&rest, '\n')).size &&
                                last.indent >= DTRACE_KEY_INDENT &&
                                !span_all(last.text, is_hex_digit) && !after_perf_frame;
            bool is_lone_number = line.kind == LINE_NUMBER && !line.keys.size;
            if (is_distinctive(&last, &line) ||
                (is_lone_number && last.kind == LINE_TEXT && (stands_alone || has_unit)))
                return true;
        }
        after_perf_frame = is_perf_frame(text);
        after_blank = line.kind == LINE_BLANK;
        last = after_blank ? last : line;
    }
    return false;
}
