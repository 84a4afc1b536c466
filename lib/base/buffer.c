#include "lib/base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

void buffer_deinit(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}

bool buffer_try_reserve(struct buffer *buffer, size_t extra) {
    if (buffer->size + extra <= buffer->capacity)
        return true;
    size_t capacity = buffer->size + MAX(extra, buffer->size / 4);
    char *data = realloc(buffer->data, capacity);
    if (data)
        *buffer = (struct buffer){.data = data, .size = buffer->size, .capacity = capacity};
    return data != NULL;
}

void buffer_add_number(struct buffer *buffer, uint64_t number) {
    char digits[20];
    char *end = digits + sizeof digits, *start = end;
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    buffer_add(buffer, span_between(start, end));
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    for (size_t room = 128;;) {
        va_list arguments;
        va_start(arguments, format);
        int size = vsnprintf(buffer_reserve(buffer, room), room, format, arguments);
        va_end(arguments);
        if (size < 0)
            out_of_memory();
        if ((size_t)size < room) {
            buffer->size += (size_t)size;
            return;
        }
        room = (size_t)size + 1;
    }
}

const char *buffer_string(struct buffer *buffer) {
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}
