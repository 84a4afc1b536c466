#include "lib/base/utf8.h"

#include <utf8proc.h>

enum { LONGEST_ENCODING = 4 };

uint32_t utf8_next(struct span *text) {
    const utf8proc_uint8_t *bytes = (const utf8proc_uint8_t *)text->data;
    utf8proc_int32_t character = bytes[0];
    utf8proc_ssize_t size =
        character < 0x80 ? 1 : utf8proc_iterate(bytes, (utf8proc_ssize_t)text->size, &character);
    *text = span_skip(*text, size > 0 ? (size_t)size : 1);
    return size > 0 ? (uint32_t)character : UTF8_REPLACEMENT;
}

void utf8_add(struct buffer *out, uint32_t character) {
    utf8proc_uint8_t *room = (utf8proc_uint8_t *)buffer_reserve(out, LONGEST_ENCODING);
    out->size += (size_t)utf8proc_encode_char((utf8proc_int32_t)character, room);
}

bool utf8_is_control(uint32_t character) {
    if (character < 0xA0)
        return character < 0x20 || character >= 0x7F;
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)character);
    return category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP;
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

/* Returns what a terminal is given for CHARACTER, and sets how many columns that takes. */
static uint32_t terminal_character(uint32_t character, size_t *columns) {
    utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)character);
    *columns = (size_t)utf8proc_charwidth((utf8proc_int32_t)character);
    if (category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME)
        return character;
    /* utf8proc gives a spacing mark no width, but terminals give it a column. */
    if (category == UTF8PROC_CATEGORY_MC)
        *columns = 1;
    if (*columns && category != UTF8PROC_CATEGORY_CN && character != UTF8_REPLACEMENT &&
        !utf8_is_control(character))
        return character;
    *columns = 1;
    return '?';
}

size_t utf8_columns(struct span text) {
    size_t total = 0;
    for (size_t columns; text.size; total += columns)
        terminal_character(utf8_next(&text), &columns);
    return total;
}

struct span utf8_head_columns(struct span text, size_t count) {
    const char *end = text.data;
    for (struct span rest = text; rest.size; end = rest.data) {
        size_t columns;
        terminal_character(utf8_next(&rest), &columns);
        if (columns > count)
            break;
        count -= columns;
    }
    return span_between(text.data, end);
}

void utf8_add_for_terminal(struct buffer *out, struct span text) {
    for (size_t columns; text.size;)
        utf8_add(out, terminal_character(utf8_next(&text), &columns));
}
