#include "collapse/trace/payload.h"

#include <event-parse.h>

static bool is_number(const struct tep_format_field *field) {
    return !(field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_STRING | TEP_FIELD_IS_DYNAMIC)) &&
           (field->size == 1 || field->size == 2 || field->size == 4 || field->size == 8);
}

static bool read_recorded(const struct payload *payload, const char *name, int64_t *value) {
    const struct tep_format_field *field = tep_find_any_field(payload->format, name);
    if (!field || !is_number(field) ||
        (size_t)field->offset + (size_t)field->size > payload->bytes.size)
        return false;
    uint64_t aligned;
    memcpy(&aligned, payload->bytes.data + field->offset, (size_t)field->size);
    uint64_t bits = tep_read_number(payload->format->tep, &aligned, field->size);
    uint64_t sign = field->flags & TEP_FIELD_IS_SIGNED ? UINT64_C(1) << (8 * field->size - 1) : 0;
    *value = (int64_t)((bits ^ sign) - sign);
    return true;
}

static bool parse_number(struct span word, int64_t *value) {
    bool negative = span_eat(&word, SPAN("-"));
    uint64_t bits;
    if (!(span_starts(word, SPAN("0x")) ? span_to_hex(word, &bits) : span_to_decimal(word, &bits)))
        return false;
    *value = (int64_t)(negative ? -bits : bits);
    return true;
}

static bool is_in_name(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

struct printed_field {
    struct span name;
    struct span value;
    bool is_argument; /* Of a system call, which has a colon in place of the equals sign. */
};

static bool next_field(struct span *rest, struct printed_field *field) {
    for (struct span word; (word = span_cut_word(rest)).size;) {
        struct span after = *rest;
        *field = (struct printed_field){
            .name = word, .value = word, .is_argument = span_last(word) == ':'};
        field->name = span_cut(&field->value, field->is_argument ? ':' : '=');
        if (field->name.size == word.size || !span_all(field->name, is_in_name))
            continue;
        if (field->is_argument)
            field->value = span_cut_word(&after);
        field->value = span_cut(&field->value, '\n');
        span_eat_end(&field->value, SPAN(","));
        return true;
    }
    return false;
}

/*
 * A payload may quote a program's data, which can look like a field. That is printed in the middle
 * of a system call's arguments, and after the fields of an event that perf cannot format.
 */
struct span payload_word(struct span text, const char *name) {
    struct span found = SPAN("");
    struct printed_field field;
    for (bool in_arguments = false, first = true; next_field(&text, &field); first = false) {
        in_arguments |= first && field.is_argument;
        if (span_equal(field.name, span_of(name)) && (in_arguments || !found.size))
            found = field.value;
    }
    return found;
}

/* The return of a system call prints its one field with no name. */
static bool read_return(struct span text, int64_t *value) {
    struct span word = span_cut_word(&text);
    return span_starts(word, SPAN("0x")) && parse_number(word, value);
}

bool payload_number(const struct payload *payload, const char *field, int64_t *value) {
    if (payload->format)
        return read_recorded(payload, field, value);
    return parse_number(payload_word(payload->bytes, field), value) ||
           (strcmp(field, "ret") == 0 && read_return(payload->bytes, value));
}

static void add_name(struct buffer *out, size_t start, struct span name) {
    buffer_printf(out, "%s%.*s", out->size > start ? ", " : "", SPAN_ARGS(name));
}

void payload_list_numbers(const struct payload *payload, struct buffer *out) {
    size_t start = out->size;
    int64_t value;
    if (payload->format) {
        for (const struct tep_format_field *field = payload->format->format.fields; field;
             field = field->next)
            if (is_number(field))
                add_name(out, start, span_of(field->name));
        return;
    }
    if (read_return(payload->bytes, &value))
        add_name(out, start, SPAN("ret"));
    struct printed_field field;
    for (struct span rest = payload->bytes; next_field(&rest, &field);)
        if (parse_number(field.value, &value))
            add_name(out, start, field.name);
}
