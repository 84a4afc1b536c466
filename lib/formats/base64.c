#include "lib/formats/base64.h"

void base64_add(struct buffer *out, struct span bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, count = 0;
    size_t size = (bytes.size * 8 + 5) / 6;
    char *to = buffer_reserve(out, size);
    out->size += size;
    for (size_t i = 0; i < bytes.size; i++) {
        bits = bits << 8 | (unsigned char)bytes.data[i];
        for (count += 8; count >= 6; count -= 6)
            *to++ = digits[bits >> (count - 6) & 63];
    }
    if (count)
        *to = digits[bits << (6 - count) & 63];
}
