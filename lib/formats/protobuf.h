/* Protobuf's wire format, as far as profile.proto uses it. */
#pragma once

#include "lib/base/buffer.h"

enum protobuf_type {
    PROTOBUF_VARINT = 0,
    PROTOBUF_FIXED_64 = 1,
    PROTOBUF_BYTES = 2,
    PROTOBUF_FIXED_32 = 5
};

struct protobuf_field {
    uint64_t number;
    enum protobuf_type type;
    uint64_t value; /* For PROTOBUF_BYTES, the size that it claims. */
    struct span bytes;
};

/* Takes the next field. Returns false at the end, and also, leaving *REST, if it is malformed. */
bool protobuf_next(struct span *rest, struct protobuf_field *field);

enum { PROTOBUF_MOST_NUMBERS = 8 };

/* Collects a message's varints by their field's number. */
bool protobuf_numbers(struct span message, uint64_t numbers[PROTOBUF_MOST_NUMBERS]);

typedef VECTOR(uint64_t) number_list;

/* Appends the varints of one occurrence of a repeated field, packed or not. */
bool protobuf_append_numbers(const struct protobuf_field *field, number_list *list);

void protobuf_add_number(struct buffer *out, unsigned number, uint64_t value);
void protobuf_add_bytes(struct buffer *out, unsigned number, struct span bytes);

/* Appends MESSAGE as a field, and empties it. */
void protobuf_add_message(struct buffer *out, unsigned number, struct buffer *message);
