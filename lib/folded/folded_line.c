#include "lib/folded/folded_line.h"

#include "lib/folded/header.h"
#include "lib/folded/spreadsheet.h"
#include "lib/formats/foreign.h"
#include "lib/profile/timestamp.h"

static bool may_be_in_count(char c) {
    return is_digit(c) || c == '.' || c == 'e' || c == 'E' || c == '+' || c == '-';
}

enum weight_syntax folded_cut_count(struct span *text, weight_t *count) {
    size_t start = text->size;
    while (start && may_be_in_count(text->data[start - 1]))
        start--;
    if (!start || !is_blank(text->data[start - 1]))
        return WEIGHT_INVALID;
    enum weight_syntax syntax = weight_parse(span_skip(*text, start), count);
    if (syntax)
        *text = span_trim_end(span_head(*text, start));
    return syntax;
}

static enum folded_kind explain(struct span line, struct folded_line *parsed) {
    struct span rest = line, last = span_cut_last_word(&rest);
    weight_t ignored;
    bool negative = span_eat(&last, SPAN("-")) && weight_parse(last, &ignored);
    bool numeric = last.size && is_digit(last.data[0]);
    parsed->cause = "no count at the end of the line";
    if (foreign_is_csv_row(line))
        parsed->cause = "the count follows a comma or semicolon, as in CSV; save it with tabs";
    else if (negative)
        parsed->cause = "the count is negative";
    else if (numeric && rest.size)
        parsed->cause = "the count is not a plain number such as 1234.5";
    bool is_words = !numeric && span_trim(rest).size && !span_find(line, ';');
    return is_words ? FOLDED_HEADING : FOLDED_BAD;
}

#define BYTE_ORDER_MARK SPAN("\xef\xbb\xbf")

static bool is_comment(struct span line) {
    return span_starts(line, SPAN("#")) && (line.size == 1 || is_blank(line.data[1]));
}

bool folded_stack_needs_quotes(struct span stack) {
    /* A quote opens a spreadsheet's cell only if a tab follows the quote that closes it. */
    return is_comment(stack) || span_starts(stack, BYTE_ORDER_MARK) ||
           (span_starts(stack, SPAN("\"")) && span_search(stack, SPAN("\"\t")));
}

/* Only timed text has negative counts, where they are the frees of a heap. */
static bool cut_negative_count(struct folded_line *parsed) {
    struct span stack = parsed->text, count = span_cut_last_word(&stack), timed = stack;
    if (!timestamp_cut_frame(&timed).size || !span_eat(&count, SPAN("-")) ||
        !weight_parse(count, &parsed->count))
        return false;
    parsed->count = -parsed->count;
    parsed->text = span_trim_end(stack);
    return true;
}

enum folded_kind folded_line_parse(struct span line, struct folded_line *parsed,
                                   struct buffer *scratch) {
    /* Files that were joined with cat keep their byte order marks. */
    span_eat(&line, BYTE_ORDER_MARK);
    line = span_trim_end(line);
    parsed->is_protected = false;
    if (span_starts(line, SPAN("\"")) && spreadsheet_unquote(line, scratch)) {
        bool has_bare_count = is_digit(span_last(line));
        line = span_trim_end(buffer_span(scratch));
        parsed->is_protected = has_bare_count && folded_stack_needs_quotes(line);
    }
    parsed->text = line;
    if (!line.size)
        return FOLDED_NOTHING;
    bool hash = line.data[0] == '#';
    if (hash && is_comment(line) && !parsed->is_protected)
        return header_is_line(line) ? FOLDED_HEADER : FOLDED_NOTHING;

    enum weight_syntax syntax = folded_cut_count(&parsed->text, &parsed->count);
    if (!syntax && !cut_negative_count(parsed))
        return hash ? FOLDED_NOTHING : explain(line, parsed);
    struct span rest = parsed->text;
    parsed->count_text = span_skip(line, rest.size);
    parsed->rounded = syntax == WEIGHT_ROUNDED;
    parsed->has_pair = folded_cut_count(&rest, &parsed->first_count) != WEIGHT_INVALID;
    return FOLDED_DATA;
}
