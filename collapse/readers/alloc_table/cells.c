#include "collapse/readers/alloc_table/cells.h"

#include <time.h>

#include "lib/profile/timestamp.h"

/* The size of the "quoted cell" that ROW starts with, in which a quote is doubled, or else 0. */
static size_t quoted_size(struct span row) {
    for (struct span rest = span_skip(row, 1); span_find(rest, '"');) {
        span_cut(&rest, '"');
        if (!span_eat(&rest, SPAN("\"")))
            return row.size - rest.size;
    }
    return 0;
}

/* The same for an array, whose commas and strings may hold the separator. */
static size_t array_size(struct span row) {
    bool is_in_string = false;
    for (size_t at = 1; at < row.size; at++) {
        if (row.data[at] == ']' && !is_in_string)
            return at + 1;
        is_in_string ^= row.data[at] == '\'';
        at += row.data[at] == '\\';
    }
    return row.size;
}

struct span cell_cut(struct span *row, char separator, bool *is_quoted) {
    while (span_starts(*row, SPAN(" ")))
        *row = span_skip(*row, 1);
    *is_quoted = span_starts(*row, SPAN("\""));
    /* No cell holds a tab, so that a stray quote or bracket hides none. */
    size_t size = separator == '\t'              ? 0
                  : *is_quoted                   ? quoted_size(*row)
                  : span_starts(*row, SPAN("[")) ? array_size(*row)
                                                 : 0;
    const char *start = row->data;
    *row = span_skip(*row, size);
    struct span cell = span_trim(span_between(start, span_end(span_cut(row, separator))));
    if (*is_quoted && cell.size > 1 && span_eat_end(&cell, SPAN("\"")))
        return span_trim(span_skip(cell, 1));
    return cell;
}

static struct span cut_digits(struct span *text) {
    size_t size = 0;
    while (size < text->size && is_digit(text->data[size]))
        size++;
    struct span digits = span_head(*text, size);
    *text = span_skip(*text, size);
    return digits;
}

/* A column of floating-point numbers adds `.0`. With three zeros it could be thousands. */
static struct span without_zero_fraction(struct span cell) {
    if (!span_eat_end(&cell, SPAN(".0")))
        span_eat_end(&cell, SPAN(".00"));
    return cell;
}

static bool cut_seconds(struct span *cell, struct cell_clock *clock) {
    char text[sizeof clock->text] = "";
    size_t size = sizeof text - 1;
    if (cell->size < size || !is_digit(cell->data[0]))
        return false;
    memcpy(text, cell->data, size);
    *cell = span_skip(*cell, size);
    if (memcmp(text, clock->text, size) == 0)
        return true;
    struct tm fields = {0};
    if (strptime(text, span_find(span_of(text), 'T') ? "%Y-%m-%dT%T" : "%Y-%m-%d %T", &fields) !=
        text + size)
        return false;
    memcpy(clock->text, text, size);
    clock->seconds = timegm(&fields);
    return true;
}

static bool parse_zone(struct span zone, int64_t *offset) {
    char text[sizeof "+00:00"] = "";
    struct tm fields = {0};
    if (!zone.size || span_equal(zone, SPAN("UTC")))
        return true;
    memcpy(text, zone.data, MIN(zone.size, sizeof text - 1));
    const char *end = strptime(text, "%z", &fields);
    *offset = fields.tm_gmtoff;
    return end && (size_t)(end - text) == zone.size;
}

static bool parse_date(struct span cell, struct cell_clock *clock, uint64_t *time) {
    if (!cut_seconds(&cell, clock))
        return false;
    uint64_t fraction = 0;
    int64_t offset = 0;
    if (span_eat(&cell, SPAN(".")) || span_eat(&cell, SPAN(","))) {
        struct span digits = cut_digits(&cell);
        for (size_t i = 0; i < 9; i++)
            fraction = fraction * 10 + (i < digits.size ? (uint64_t)(digits.data[i] - '0') : 0);
    }
    clock->lacks_zone |= !cell.size;
    return parse_zone(span_trim(cell), &offset) &&
           !__builtin_mul_overflow(clock->seconds - offset, SECOND, time) &&
           !__builtin_add_overflow(*time, fraction, time);
}

bool cell_to_time(struct span cell, struct cell_clock *clock, uint64_t *time) {
    if (span_to_decimal(without_zero_fraction(cell), time))
        return !__builtin_mul_overflow(*time, MICROSECOND, time);
    /* ClickHouse writes this under date_time_output_format = 'unix_timestamp'. */
    if (cell.size == SPAN("1756986960.400000").size && cell.data[10] == '.')
        return timestamp_parse(cell, time);
    return parse_date(cell, clock, time);
}

bool cell_to_size(struct span cell, uint64_t *bytes, bool *is_negative) {
    *is_negative = span_eat(&cell, SPAN("-")) || span_eat(&cell, SPAN("\u2212"));
    if (!*is_negative)
        span_eat(&cell, SPAN("+"));
    return span_to_decimal(without_zero_fraction(cell), bytes);
}

bool cell_to_pointer(struct span cell, uint64_t *key) {
    if (span_to_decimal(without_zero_fraction(cell), key))
        return true;
    if (span_eat(&cell, SPAN("0x")) || span_eat(&cell, SPAN("0X")))
        return span_to_hex(cell, key);
    if (!span_to_hex(cell, key))
        return false;
    /* In a column of bare hexadecimal, 10 was read as ten, and A must not meet it. */
    *key = ~*key;
    return true;
}

static char unescaped(char c) {
    /* A frame's name has no use for control characters. */
    return (char)(span_find(SPAN("bfnrt0av"), c) ? ' ' : c);
}

static bool cut_string(struct span *rest, bool is_quoted, struct buffer *names) {
    if (!span_eat(rest, SPAN("'")))
        return false;
    for (size_t at = 0; at < rest->size && rest->data[at]; at++) {
        char c = rest->data[at];
        if (c == '\'') {
            *rest = span_trim_start(span_skip(*rest, at + 1));
            buffer_add_char(names, '\0');
            return true;
        }
        if (c == '\\' && at + 1 < rest->size && rest->data[at + 1])
            c = unescaped(rest->data[++at]);
        else if (is_quoted)
            at += c == '"';
        buffer_add_char(names, c);
    }
    return false;
}

bool cell_to_names(struct span cell, bool is_quoted, struct buffer *names) {
    names->size = 0;
    if (!span_eat(&cell, SPAN("[")) || !span_eat_end(&cell, SPAN("]")))
        return false;
    for (cell = span_trim(cell); cell.size; cell = span_trim_start(cell))
        if (!cut_string(&cell, is_quoted, names) || (cell.size && !span_eat(&cell, SPAN(","))))
            return false;
    return true;
}
