#include "lib/formats/protobuf.h"

#include "lib/formats/varint.h"

static inline bool take_varint(struct span *rest, uint64_t *value) {
    if (rest->size && !(rest->data[0] & 0x80)) {
        *value = (uint8_t)rest->data[0];
        *rest = span_skip(*rest, 1);
        return true;
    }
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

bool protobuf_next(struct span *rest, struct protobuf_field *field) {
    struct span text = *rest;
    uint64_t key, size = 0;
    *field = (struct protobuf_field){0};
    if (!take_varint(&text, &key) || key < 8)
        return false;
    field->number = key >> 3;
    field->type = (enum protobuf_type)(key & 7);
    if (field->type == PROTOBUF_FIXED_64 || field->type == PROTOBUF_FIXED_32)
        size = field->type == PROTOBUF_FIXED_64 ? 8 : 4;
    else if ((field->type != PROTOBUF_VARINT && field->type != PROTOBUF_BYTES) ||
             !take_varint(&text, &field->value))
        return false;
    size = field->type == PROTOBUF_BYTES ? field->value : size;
    if (size > text.size)
        return false;
    field->bytes = span_head(text, size);
    *rest = span_skip(text, size);
    return true;
}

bool protobuf_numbers(struct span message, uint64_t numbers[PROTOBUF_MOST_NUMBERS]) {
    memset(numbers, 0, PROTOBUF_MOST_NUMBERS * sizeof *numbers);
    for (struct protobuf_field field; protobuf_next(&message, &field);)
        if (field.type == PROTOBUF_VARINT && field.number < PROTOBUF_MOST_NUMBERS)
            numbers[field.number] = field.value;
    return !message.size;
}

bool protobuf_append_numbers(const struct protobuf_field *field, number_list *list) {
    if (field->type == PROTOBUF_VARINT)
        *VECTOR_PUSH(*list) = field->value;
    struct span rest = field->bytes;
    size_t count = list->count;
    /* Room is made for a stretch at a time, and a number has at least one byte. */
    while (rest.size) {
        size_t end = count + MIN(rest.size, 4096);
        uint64_t *numbers = VECTOR_RESERVE(*list, end);
        while (rest.size && count < end)
            if (!take_varint(&rest, &numbers[count++]))
                return false;
    }
    list->count = count;
    return true;
}

void protobuf_add_number(struct buffer *out, unsigned number, uint64_t value) {
    varint_add(out, number << 3 | PROTOBUF_VARINT);
    varint_add(out, value);
}

void protobuf_add_bytes(struct buffer *out, unsigned number, struct span bytes) {
    varint_add(out, number << 3 | PROTOBUF_BYTES);
    varint_add(out, bytes.size);
    buffer_add(out, bytes);
}

void protobuf_add_message(struct buffer *out, unsigned number, struct buffer *message) {
    protobuf_add_bytes(out, number, buffer_span(message));
    message->size = 0;
}
