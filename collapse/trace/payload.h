/* The numeric fields of a tracepoint's sample, as recorded or as perf script prints them. */
#pragma once

#include "lib/base/buffer.h"

struct payload {
    struct span bytes;
    struct tep_event *format; /* NULL if the bytes are text. */
};

bool payload_number(const struct payload *payload, const char *field, int64_t *value);

/* Appends the names of the fields that payload_number finds, with commas between. */
void payload_list_numbers(const struct payload *payload, struct buffer *out);

/* The word that follows ` FIELD=` or ` FIELD: ` in text. Empty if there is none. */
struct span payload_word(struct span text, const char *field);
