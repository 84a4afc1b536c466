/*
 * A command may hold anything, so a heading is parsed outwards from its most telling field: the
 * timestamp, or else the event. Where words are ambiguous, perf's column widths decide.
 */
#include "collapse/readers/perf_script/heading.h"

#include "collapse/readers/perf_script/frame_line.h"
#include "lib/profile/timestamp.h"

enum {
    LONGEST_COMM = 15,
    LARGEST_TID = 1 << 22,
    /* These include the space that ends the field before. */
    TID_WIDTH = 6,
    PERIOD_WIDTH = 11,
    ADDRESS_WIDTH = 17,
    MICROSECOND_DIGITS = 6,
    NANOSECOND_DIGITS = 9,
    COMM_COLUMNS = 16,
    LONGEST_ID = 10,
};

/* The word's size with the blanks before it. */
static size_t width_of(const char *line, struct span word) {
    return (size_t)(span_end(word) - span_end(span_trim_end(span_between(line, word.data))));
}

static bool parse_id(struct span word, int32_t *id) {
    bool negative = span_eat(&word, SPAN("-"));
    uint64_t value;
    if (!span_to_decimal(word, &value) || (value > INT32_MAX && value != UINT32_MAX) ||
        (negative && value != 1))
        return false;
    *id = negative ? -1 : (int32_t)value;
    return true;
}

static bool parse_ids(struct span word, struct task *task) {
    bool pair = span_find(word, '/') != NULL;
    if ((pair && !parse_id(span_cut(&word, '/'), &task->pid)) || !parse_id(word, &task->tid))
        return false;
    task->has_pid = pair;
    return task->has_tid = true;
}

static bool parse_cpu(struct span word, int32_t *cpu) {
    return word.size >= 4 && span_eat(&word, SPAN("[")) && span_eat_end(&word, SPAN("]")) &&
           parse_id(word, cpu);
}

static bool is_cpu(struct span word) {
    return parse_cpu(word, &(int32_t){0});
}

static bool is_in_ids(char c) {
    return is_digit(c) || c == '/' || c == '[' || c == ']';
}

/* Takes a word of digits as the period, even one that is too large. */
static bool parse_period(struct span word, struct heading *heading) {
    if (span_to_decimal(word, &heading->period))
        return true;
    if (!span_all(word, is_digit))
        return false;
    heading->period = UINT64_MAX;
    return heading->has_overflow = true;
}

static bool is_misc_letter(char c) {
    return span_find(SPAN("KUHGgMESp"), c) != NULL;
}

static bool is_in_date(char c) {
    return is_digit(c) || c == '-' || c == ':' || c == '.';
}

/* Removes the fields that say nothing of the task, if ids or a CPU show that they are fields. */
static struct span without_extras(struct span text) {
    struct span rest = text, word = span_cut_last_word(&rest);
    if (word.size > 8 && word.data[2] == ':' && span_all(word, is_in_date)) {
        word = span_cut_last_word(&rest);
        if (word.size == 10 && span_all(word, is_in_date))
            text = rest;
        rest = text;
        word = span_cut_last_word(&rest);
    }
    if (word.size > 4 || !span_all(word, is_misc_letter))
        return text;
    /* The field is padded to six columns. */
    size_t padding = (size_t)(span_end(text) - span_end(word));
    return word.size + padding >= 6 && span_trim(rest).size ? rest : text;
}

/* TEXT is all that comes before the time, or before the period and event where there is none. */
static void parse_task(struct span text, struct heading *heading) {
    text = without_extras(text);
    struct span rest = text, word = span_cut_last_word(&rest);
    if (parse_cpu(word, &heading->cpu)) {
        heading->fields |= FIELD_CPU;
        text = rest;
        word = span_cut_last_word(&rest);
    }
    /* In a command that is padded to its columns, a last number is no tid. */
    bool ends_comm = span_starts(text, SPAN(" ")) && span_end(word) - text.data == COMM_COLUMNS &&
                     width_of(text.data, word) < TID_WIDTH;
    if (!ends_comm && parse_ids(word, &heading->task)) {
        heading->fields |= FIELD_TID;
        text = rest;
    } else if (word.size >= LONGEST_ID && span_all(word, is_in_ids) && span_trim(rest).size) {
        heading->fields |= FIELD_TID;
        heading->has_overflow = true;
        text = rest;
    }
    heading->task.comm = span_trim(text);
    if (heading->task.comm.size)
        heading->fields |= FIELD_COMM;
}

/* The word `123.456789:` that ends at COLON, or an empty span. */
static struct span timestamp_at(struct span line, const char *colon, size_t least_decimals) {
    const char *start = colon;
    while (start > line.data && is_digit(start[-1]))
        start--;
    if ((size_t)(colon - start) < least_decimals || start == line.data || *--start != '.')
        return SPAN("");
    while (start > line.data && is_digit(start[-1]))
        start--;
    bool is_word = (start == line.data || is_blank(start[-1])) &&
                   (colon + 1 == span_end(line) || is_blank(colon[1]));
    return is_word && *start != '.' ? span_between(start, colon) : SPAN("");
}

static struct span find_timestamp(struct span line, size_t least_decimals) {
    for (const char *colon = line.data; colon < span_end(line); colon++) {
        if (!(colon = span_find(span_between(colon, span_end(line)), ':')))
            break;
        struct span word = timestamp_at(line, colon, least_decimals);
        if (word.size)
            return word;
    }
    return SPAN("");
}

static bool is_event(struct span word) {
    return (word.size > 1 && span_last(word) == ':') || span_starts(word, SPAN("PERF_RECORD_"));
}

static void take_event(struct span word, struct span rest, struct heading *heading) {
    span_eat_end(&word, SPAN(":"));
    heading->fields |= FIELD_EVENT;
    heading->event = word;
    heading->rest = rest;
}

static void parse_after_time(struct span text, struct heading *heading) {
    struct span rest = text, word = span_cut_word(&rest);
    heading->rest = text;
    if (parse_period(word, heading)) {
        bool wide_as_address =
            word.size < ADDRESS_WIDTH && width_of(text.data, word) >= ADDRESS_WIDTH;
        struct span after_number = rest;
        word = span_cut_word(&rest);
        if (wide_as_address && !is_event(word))
            return;
        heading->fields |= FIELD_PERIOD;
        heading->rest = after_number;
    }
    if (is_event(word))
        take_event(word, rest, heading);
}

/* Whether the number NUMBER, which has BEFORE in front of it, is a period rather than the tid. */
static bool is_period(struct span before, struct span number, uint64_t value) {
    struct span rest = without_extras(before), previous = span_cut_last_word(&rest);
    struct task task;
    if (is_cpu(previous))
        return true;
    size_t width = width_of(before.data, number);
    /* A tid has at most seven columns and a period ten. Either may start the line. */
    if (!parse_ids(previous, &task))
        return value != UINT32_MAX &&
               (value > LARGEST_TID || width == PERIOD_WIDTH - 1 || width == PERIOD_WIDTH);
    /* In `pool 7  4102` the first number is part of the command, and the second is padded as a tid.
     */
    return task.has_pid || value > LARGEST_TID || width >= PERIOD_WIDTH || width < TID_WIDTH ||
           (rest.size && width_of(before.data, previous) > previous.size + 1);
}

static void parse_before_event(struct span text, struct heading *heading) {
    struct span before = text, word = span_cut_last_word(&before);
    if (parse_period(word, heading) && is_period(before, word, heading->period)) {
        heading->fields |= FIELD_PERIOD;
        text = before;
    }
    parse_task(text, heading);
}

/* The last word that is padded as an address, or an empty span. */
static struct span find_address(struct span text, bool starts_line) {
    struct span found = SPAN("");
    for (struct span rest = text, word; (word = span_cut_word(&rest)).size;) {
        /* Registers follow the frame, and a physical address may follow them. */
        if (found.size && word.size == 5 && span_starts(word, SPAN("ABI:")))
            break;
        size_t width = width_of(text.data, word);
        /* Padding at the start of a line is a command's if it falls one short of an address's. */
        bool first = starts_line && width == (size_t)(span_end(word) - text.data);
        if (word.size < ADDRESS_WIDTH && span_all(word, is_hex_digit) &&
            (first ? width == ADDRESS_WIDTH : width >= ADDRESS_WIDTH))
            found = word;
    }
    return found;
}

/* With no time and no event, a tracepoint's `name=value` follows the task's fields directly. */
static struct span without_payload(struct span front) {
    struct task task;
    bool after_number = false;
    for (struct span rest = front, word;
         front.size > LONGEST_COMM && (word = span_cut_word(&rest)).size;) {
        if (after_number && span_find(word, '='))
            return span_between(front.data, word.data);
        after_number = parse_ids(word, &task) || is_cpu(word);
    }
    return front;
}

/* -F +cgroup prints a blank and a path or `unknown`, after the blank that ends the field before. */
static struct span without_cgroup(struct span front) {
    const char *path = span_search(front, SPAN("  /"));
    if (path)
        return span_between(front.data, path);
    if (span_starts(front, SPAN(" /")) || span_equal(span_trim_end(front), SPAN(" unknown")))
        return span_head(front, 0);
    struct span before = span_trim_end(front);
    return span_eat_end(&before, SPAN("  unknown")) && span_trim(before).size ? before : front;
}

/* Page sizes follow the blank that ends the field before, so `build 4K` is still a command. */
static struct span without_page_sizes(struct span front) {
    struct span before = frame_line_without_page_sizes(front);
    return span_last(before) == ' ' && span_trim(before).size ? before : front;
}

static void parse_untimed(struct span line, struct heading *heading) {
    struct span address = find_address(line, true);
    struct span front = address.size ? span_trim_end(span_between(line.data, address.data)) : line;
    bool found = false;
    /* A command can hold words that look like an event. The last that leaves a valid one wins. */
    for (struct span rest = front, word; (word = span_cut_word(&rest)).size;) {
        if (!is_event(word))
            continue;
        struct heading candidate = *heading;
        candidate.fields = 0;
        candidate.has_overflow = false;
        candidate.task = (struct task){0};
        parse_before_event(span_between(line.data, word.data), &candidate);
        if (found && candidate.task.comm.size > LONGEST_COMM)
            break;
        if (found && !(candidate.fields & FIELD_TID))
            continue;
        take_event(word, span_between(span_end(word), span_end(line)), &candidate);
        *heading = candidate;
        found = true;
    }
    if (found)
        return;
    /* -F +addr and +data_src come before the frame, and are padded as it is. */
    for (int field = 0; field < 2 && address.size && (address = find_address(front, false)).size;
         field++)
        front = span_trim_end(span_between(line.data, address.data));
    front = without_payload(without_cgroup(without_page_sizes(front)));
    parse_before_event(front, heading);
    heading->rest = span_skip(line, front.size);
}

void heading_parse(struct span line, struct heading *heading) {
    *heading = (struct heading){.event = SPAN("")};
    struct span time = find_timestamp(line, MICROSECOND_DIGITS);
    if (!time.size)
        time = find_timestamp(line, 1);
    struct span decimals = time;
    span_cut(&decimals, '.');
    if (!time.size || decimals.size > NANOSECOND_DIGITS) {
        parse_untimed(line, heading);
        return;
    }
    heading->fields = FIELD_TIME;
    heading->has_overflow = !timestamp_parse(time, &heading->time);
    parse_task(span_between(line.data, time.data), heading);
    parse_after_time(span_between(span_end(time) + 1, span_end(line)), heading);
}

bool heading_has_padded_comm(const struct heading *heading, struct span line) {
    struct span comm = heading->task.comm;
    return comm.size && line.data[0] == ' ' && span_end(comm) - line.data == COMM_COLUMNS;
}

struct span heading_frame(const struct heading *heading) {
    struct span text = span_trim_end(heading->rest), address = find_address(text, false);
    if (!address.size) {
        /* Text that was written by hand, or whose blanks were squeezed, has no columns. */
        struct span rest = text;
        address = span_cut_word(&rest);
        if (!span_all(address, is_hex_digit) || span_last(rest) != ')')
            return SPAN("");
    }
    return span_between(address.data, span_end(text));
}
