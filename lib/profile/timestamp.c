#include "lib/profile/timestamp.h"

enum { FRAME_DECIMALS = 6 };

bool timestamp_parse(struct span text, uint64_t *time) {
    static const uint32_t scales[] = {1000000000, 100000000, 10000000, 1000000, 100000,
                                      10000,      1000,      100,      10,      1};
    struct span whole = span_cut(&text, '.');
    uint64_t seconds = 0, fraction = 0;
    return (whole.size ? span_to_decimal(whole, &seconds) : text.size > 0) &&
           text.size < ARRAY_SIZE(scales) && (!text.size || span_to_decimal(text, &fraction)) &&
           !__builtin_mul_overflow(seconds, scales[0], time) &&
           !__builtin_add_overflow(*time, fraction * scales[text.size], time);
}

void timestamp_format(struct buffer *out, uint64_t time) {
    buffer_add_number(out, time / SECOND);
    /* The added second keeps the leading zeros, and its digit makes room for the point. */
    size_t point = out->size;
    buffer_add_number(out, SECOND + time % SECOND);
    out->data[point] = '.';
    out->size -= time % MICROSECOND ? 0 : 3;
}

struct span timestamp_cut_frame(struct span *stack) {
    struct span rest = *stack;
    if (!span_eat(&rest, SPAN("@")))
        return SPAN("");
    struct span text = span_cut(&rest, ';'), decimals = text, seconds = span_cut(&decimals, '.');
    if (!seconds.size || decimals.size != FRAME_DECIMALS || !span_all(seconds, is_digit) ||
        !span_all(decimals, is_digit))
        return SPAN("");
    *stack = rest;
    return text;
}
