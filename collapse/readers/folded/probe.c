#include "collapse/readers/folded/probe.h"

#include "lib/folded/folded_line.h"
#include "lib/formats/foreign.h"
#include "lib/formats/thread_dump.h"

/* The lines at the start of an input, by what they say of its format. */
struct evidence {
    uint64_t data;    /* All lines that end in a count. The next three are among them. */
    uint64_t stacks;  /* With several frames. */
    uint64_t words;   /* With one frame that is one word. */
    uint64_t foreign; /* With one frame that is indented, as other tools print it, or a sign. */
    struct damage bad;
    bool has_heading;
    bool has_header;
    bool has_long_line; /* One line fills most of what was looked at, and goes on. */
};

/* Logs have lines such as `+ 12` and `- 12`. */
static bool is_sign(char c) {
    return c == '+' || c == '-';
}

static void weigh_data_line(struct evidence *evidence, const struct folded_line *line) {
    struct span stack = line->text;
    if (line->has_pair)
        folded_cut_count(&stack, &(weight_t){0});
    evidence->data++;
    if (span_find(stack, ';'))
        evidence->stacks++;
    else if (is_blank(line->text.data[0]) || span_all(stack, is_sign))
        evidence->foreign++;
    else
        evidence->words += !span_find(stack, ' ') && !span_find(stack, '\t');
}

static struct evidence gather_evidence(struct span start, bool whole) {
    struct evidence evidence = {0};
    struct buffer scratch = {0};
    size_t size = start.size;
    for (uint64_t number = 1; start.size; number++) {
        bool complete = whole || span_find(start, '\n');
        struct span text = span_cut(&start, '\n');
        struct folded_line line = {.cause = "a count with no stack"};
        enum folded_kind kind =
            complete ? folded_line_parse(text, &line, &scratch) : FOLDED_NOTHING;
        evidence.has_long_line = !complete && text.size >= size / 2 && !span_find(text, '\0');
        evidence.has_header |= kind == FOLDED_HEADER;
        if (kind == FOLDED_DATA && line.text.size)
            weigh_data_line(&evidence, &line);
        else if (kind == FOLDED_HEADING && !evidence.has_heading && !evidence.data &&
                 !evidence.bad.count)
            evidence.has_heading = true;
        else if (kind != FOLDED_NOTHING && kind != FOLDED_HEADER)
            damage_add(&evidence.bad, number, line.cause);
    }
    buffer_deinit(&scratch);
    return evidence;
}

bool folded_probe(struct span start, bool whole, struct damage *why_not) {
    enum { LINES_TO_OUTWEIGH_A_BAD_ONE = 10 };
    struct evidence seen = gather_evidence(start, whole);
    if (why_not)
        *why_not = seen.bad;
    if (foreign_identify(start, FOREIGN_CERTAIN) || thread_dump_is_jstack(start) ||
        thread_dump_is_gdb(start))
        return false;
    /* An input may be empty, and one line may be longer than all that was looked at. */
    if (!seen.data)
        return !seen.bad.count &&
               (whole ? !seen.has_heading
                      : seen.has_long_line && !foreign_identify(start, FOREIGN_LIKELY));
    if (seen.data < seen.bad.count)
        return false;
    if (seen.has_header || (!seen.bad.count && !seen.has_heading) ||
        (seen.stacks && seen.stacks >= seen.bad.count))
        return true;
    /* Many other texts have some lines that end in a number. */
    uint64_t against = seen.bad.count + seen.foreign;
    return (seen.stacks + seen.words >= against ||
            seen.data >= against * LINES_TO_OUTWEIGH_A_BAD_ONE) &&
           !foreign_identify(start, FOREIGN_LIKELY);
}

bool folded_recognise(struct span start, bool whole) {
    return folded_probe(start, whole, NULL);
}
