#include "lib/formats/base64.h"

void base64_add(struct buffer *out, struct span bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned bits = 0, count = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        bits = bits << 8 | (unsigned char)bytes.data[i];
        for (count += 8; count >= 6; count -= 6)
            buffer_add_char(out, digits[bits >> (count - 6) & 63]);
    }
    if (count)
        buffer_add_char(out, digits[bits << (6 - count) & 63]);
}
