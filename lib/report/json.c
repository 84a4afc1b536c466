#include "lib/report/json.h"

#include "lib/base/utf8.h"

void json_add_string(struct buffer *out, struct span text) {
    buffer_add_char(out, '"');
    while (text.size) {
        uint32_t character = utf8_next(&text);
        if (character == '"' || character == '\\')
            buffer_add_char(out, '\\');
        if (utf8_is_control(character))
            buffer_printf(out, "\\u%04x", character);
        else
            utf8_add(out, character);
    }
    buffer_add_char(out, '"');
}
