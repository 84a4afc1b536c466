#include "lib/base/utf8.h"

uint32_t utf8_next(struct span *text) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text->data;
    *text = span_skip(*text, 1);
    if (bytes[0] < 0x80)
        return bytes[0];
    size_t extra = bytes[0] >= 0xF0 ? 3 : bytes[0] >= 0xE0 ? 2 : 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || text->size < extra)
        return UTF8_REPLACEMENT;
    uint32_t character = bytes[0] & (0x3FU >> extra);
    for (size_t i = 1; i <= extra; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return UTF8_REPLACEMENT;
        character = character << 6 | (bytes[i] & 0x3FU);
    }
    if (character < smallest[extra] || character > 0x10FFFF || (character & ~0x7FFU) == 0xD800)
        return UTF8_REPLACEMENT;
    *text = span_skip(*text, extra);
    return character;
}

void utf8_add(struct buffer *out, uint32_t character) {
    static const unsigned char lead[] = {0, 0xC0, 0xE0, 0xF0};
    int extra = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    buffer_add_char(out, (char)(lead[extra] | character >> 6 * extra));
    while (extra--)
        buffer_add_char(out, (char)(0x80 | (character >> 6 * extra & 0x3F)));
}

size_t utf8_length(struct span text) {
    size_t count = 0;
    for (; text.size; count++)
        utf8_next(&text);
    return count;
}

struct span utf8_head(struct span text, size_t count) {
    struct span rest = text;
    for (; count && rest.size; count--)
        utf8_next(&rest);
    return span_between(text.data, rest.data);
}

void utf8_add_printable(struct buffer *out, struct span text) {
    while (text.size) {
        uint32_t character = utf8_next(&text);
        utf8_add(out, utf8_is_control(character) ? UTF8_REPLACEMENT : character);
    }
}
