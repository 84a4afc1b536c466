#include "lib/report/json.h"

#include <stdlib.h>
#include <yajl/yajl_gen.h>

#include "lib/base/utf8.h"
#include "lib/formats/json_memory.h"

static bool is_below_delete(char c) {
    return (unsigned char)c < 0x7F;
}

/* JSON writes a character past U+FFFF as a surrogate pair. */
static void add_escape(struct buffer *out, uint32_t character) {
    if (character > 0xFFFF)
        buffer_printf(out, "\\u%04x\\u%04x", 0xD800 + ((character - 0x10000) >> 10),
                      0xDC00 + (character & 0x3FF));
    else
        buffer_printf(out, "\\u%04x", character);
}

/* YAJL leaves the control characters from U+007F on raw, and a terminal would obey them. */
static void add_output(void *out, const char *data, size_t size) {
    struct span text = span_between(data, data + size);
    if (span_all(text, is_below_delete)) {
        buffer_add(out, text);
        return;
    }
    while (text.size) {
        uint32_t character = utf8_next(&text);
        if (utf8_is_control(character))
            add_escape(out, character);
        else
            utf8_add(out, character);
    }
}

/* Only a mistake in the calling code, never the data, makes the generator fail. */
static void check(yajl_gen_status status) {
    if (status != yajl_gen_status_ok)
        abort();
}

void json_init(struct json_writer *json, struct buffer *out) {
    const yajl_alloc_funcs allocator = json_allocator();
    *json = (struct json_writer){.generator = yajl_gen_alloc(&allocator), .out = out};
    yajl_gen_config(json->generator, yajl_gen_print_callback, add_output, out);
}

void json_deinit(struct json_writer *json) {
    yajl_gen_free(json->generator);
    buffer_deinit(&json->scratch);
}

void json_open_object(struct json_writer *json) {
    check(yajl_gen_map_open(json->generator));
}

void json_close_object(struct json_writer *json) {
    check(yajl_gen_map_close(json->generator));
}

void json_open_array(struct json_writer *json) {
    check(yajl_gen_array_open(json->generator));
}

void json_close_array(struct json_writer *json) {
    check(yajl_gen_array_close(json->generator));
}

void json_break_before_bracket(struct json_writer *json) {
    char bracket = json->out->data[--json->out->size];
    buffer_add_char(json->out, '\n');
    buffer_add_char(json->out, bracket);
}

void json_add_key(struct json_writer *json, const char *key) {
    json_add_string(json, span_of(key));
}

void json_add_string(struct json_writer *json, struct span text) {
    if (!span_all(text, is_below_delete)) {
        json->scratch.size = 0;
        while (text.size)
            utf8_add(&json->scratch, utf8_next(&text));
        text = buffer_span(&json->scratch);
    }
    check(yajl_gen_string(json->generator, (const unsigned char *)text.data, text.size));
}

void json_add_digits(struct json_writer *json, struct span digits) {
    check(yajl_gen_number(json->generator, digits.data, digits.size));
}

void json_add_number(struct json_writer *json, double number) {
    check(yajl_gen_double(json->generator, number));
}

void json_add_bool(struct json_writer *json, bool value) {
    check(yajl_gen_bool(json->generator, value));
}
