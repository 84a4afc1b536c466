#include "collapse/pprof/wire.h"

#include "lib/varint.h"

bool wire_varint(struct span *rest, uint64_t *value) {
    *value = 0;
    for (size_t at = 0; at < rest->size && at < 10; at++) {
        *value |= (uint64_t)(rest->data[at] & 0x7F) << 7 * at;
        if (!(rest->data[at] & 0x80)) {
            *rest = span_skip(*rest, at + 1);
            return true;
        }
    }
    return false;
}

bool wire_next(struct span *rest, struct wire_field *field) {
    struct span text = *rest;
    uint64_t key, size = 0;
    *field = (struct wire_field){0};
    if (!wire_varint(&text, &key) || key < 8)
        return false;
    field->number = key >> 3;
    field->type = (enum wire_type)(key & 7);
    if (field->type == WIRE_FIXED_64 || field->type == WIRE_FIXED_32)
        size = field->type == WIRE_FIXED_64 ? 8 : 4;
    else if ((field->type != WIRE_VARINT && field->type != WIRE_BYTES) ||
             !wire_varint(&text, &field->value))
        return false;
    size = field->type == WIRE_BYTES ? field->value : size;
    if (size > text.size)
        return false;
    field->bytes = span_head(text, size);
    *rest = span_skip(text, size);
    return true;
}

bool wire_numbers(struct span message, uint64_t numbers[WIRE_MOST_NUMBERS]) {
    memset(numbers, 0, WIRE_MOST_NUMBERS * sizeof *numbers);
    for (struct wire_field field; wire_next(&message, &field);)
        if (field.type == WIRE_VARINT && field.number < WIRE_MOST_NUMBERS)
            numbers[field.number] = field.value;
    return !message.size;
}

bool wire_repeated(struct span message, uint64_t number, number_list *list) {
    list->count = 0;
    for (struct wire_field field; wire_next(&message, &field);) {
        if (field.number == number && field.type == WIRE_VARINT)
            *VECTOR_PUSH(*list) = field.value;
        while (field.number == number && field.bytes.size)
            if (!wire_varint(&field.bytes, VECTOR_PUSH(*list)))
                return false;
    }
    return !message.size;
}

void wire_add_number(struct buffer *out, unsigned number, uint64_t value) {
    varint_add(out, number << 3 | WIRE_VARINT);
    varint_add(out, value);
}

void wire_add_bytes(struct buffer *out, unsigned number, struct span bytes) {
    varint_add(out, number << 3 | WIRE_BYTES);
    varint_add(out, bytes.size);
    buffer_add(out, bytes);
}

void wire_add_message(struct buffer *out, unsigned number, struct buffer *message) {
    wire_add_bytes(out, number, buffer_span(message));
    message->size = 0;
}
