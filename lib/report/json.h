/* Writes compact JSON into a buffer, with YAJL. A call that would make it invalid aborts. */
#pragma once

#include "lib/base/buffer.h"

struct json_writer {
    struct yajl_gen_t *generator;
    struct buffer *out;
    struct buffer scratch;
};

/* The writer appends one value to OUT, which it borrows. */
void json_init(struct json_writer *json, struct buffer *out);
void json_deinit(struct json_writer *json);

void json_open_object(struct json_writer *json);
void json_close_object(struct json_writer *json);
void json_open_array(struct json_writer *json);
void json_close_array(struct json_writer *json);

/* Moves a bracket to a new line. Call it right after opening or closing an object or array. */
void json_break_before_bracket(struct json_writer *json);

/* Starts a member of an object. Its value comes next. */
void json_add_key(struct json_writer *json, const char *key);

/* TEXT is any bytes. Invalid UTF-8 becomes U+FFFD, and all control characters are escaped. */
void json_add_string(struct json_writer *json, struct span text);

/* DIGITS is a number in JSON's notation. It is written as it is, so a weight stays exact. */
void json_add_digits(struct json_writer *json, struct span digits);

/* NUMBER must be finite. */
void json_add_number(struct json_writer *json, double number);

void json_add_bool(struct json_writer *json, bool value);
