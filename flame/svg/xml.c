#include "flame/svg/xml.h"

#include "lib/base/utf8.h"

static bool is_plain(char c) {
    return c >= ' ' && c < 0x7F && c != '<' && c != '>' && c != '&' && c != '"';
}

static bool is_allowed(uint64_t character) {
    if (character < ' ')
        return character == '\t' || character == '\n' || character == '\r';
    return character <= 0x10FFFF && (character & ~0x7FFU) != 0xD800 && (character | 1) != 0xFFFF;
}

static void add_special(struct buffer *out, uint32_t character) {
    if (character == '<')
        buffer_add(out, SPAN("&lt;"));
    else if (character == '>')
        buffer_add(out, SPAN("&gt;"));
    else if (character == '&')
        buffer_add(out, SPAN("&amp;"));
    else if (character == '"')
        buffer_add(out, SPAN("&quot;"));
    else if (!is_allowed(character))
        utf8_add(out, UTF8_REPLACEMENT);
    else if (utf8_is_control(character))
        buffer_printf(out, "&#%u;",
                      character); /* A parser would normalise some, and a terminal obey others. */
    else
        utf8_add(out, character);
}

void xml_add_text(struct buffer *out, struct span text) {
    while (text.size) {
        size_t plain = 0;
        while (plain < text.size && is_plain(text.data[plain]))
            plain++;
        buffer_add(out, span_head(text, plain));
        text = span_skip(text, plain);
        if (text.size)
            add_special(out, utf8_next(&text));
    }
}

/* TEXT follows an ampersand. */
static bool starts_reference(struct span text) {
    static const char *const entities[] = {"amp", "lt", "gt", "quot", "apos"};
    if (!span_find(text, ';'))
        return false;
    struct span name = span_cut(&text, ';');
    for (size_t i = 0; i < ARRAY_SIZE(entities); i++)
        if (span_equal(name, span_of(entities[i])))
            return true;
    uint64_t character;
    if (span_eat(&name, SPAN("#x")))
        return span_all(name, is_hex_digit) && span_to_hex(name, &character) &&
               is_allowed(character);
    return span_eat(&name, SPAN("#")) && span_to_decimal(name, &character) && is_allowed(character);
}

void xml_add_escaped(struct buffer *out, struct span text) {
    while (span_find(text, '&')) {
        xml_add_text(out, span_cut(&text, '&'));
        buffer_add_string(out, starts_reference(text) ? "&" : "&amp;");
    }
    xml_add_text(out, text);
}

void xml_make_ascii(struct buffer *out, size_t start) {
    struct buffer original = {0};
    buffer_add(&original, span_skip(buffer_span(out), start));
    out->size = start;
    for (struct span rest = buffer_span(&original); rest.size;) {
        uint32_t character = utf8_next(&rest);
        if (character < 0x80)
            buffer_add_char(out, (char)character);
        else
            buffer_printf(out, "&#%u;", character);
    }
    buffer_deinit(&original);
}
