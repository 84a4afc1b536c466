/* Bytes that grow at the end. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/base/span.h"

/* All zeros is an empty buffer. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_deinit(struct buffer *buffer);

/* Returns room for EXTRA more bytes. The caller adds to the size what it writes there. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra) {
    buffer->data = vector_reserve(buffer->data, &buffer->capacity, buffer->size + extra, 1);
    return buffer->data + buffer->size;
}

/* Like buffer_reserve, but returns false if there is no memory for it. */
bool buffer_try_reserve(struct buffer *buffer, size_t extra);

/* TEXT must not lie in the buffer itself. */
static inline void buffer_add(struct buffer *buffer, struct span text) {
    char *room = buffer_reserve(buffer, text.size);
    if (text.size)
        memcpy(room, text.data, text.size);
    buffer->size += text.size;
}

static inline void buffer_add_char(struct buffer *buffer, char c) {
    *buffer_reserve(buffer, 1) = c;
    buffer->size++;
}

static inline void buffer_add_string(struct buffer *buffer, const char *text) {
    buffer_add(buffer, span_of(text));
}

static inline struct span buffer_span(const struct buffer *buffer) {
    return (struct span){buffer->data ? buffer->data : "", buffer->size};
}

void buffer_add_number(struct buffer *buffer, uint64_t number);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* The contents as a C string, valid until the buffer changes. */
const char *buffer_string(struct buffer *buffer);
