/* Numbers in groups of seven bits, the lowest first, as protobuf has them. */
#pragma once

#include "lib/profile/weight.h"

static inline void varint_add(struct buffer *out, weight_t value) {
    for (; value >= 0x80; value >>= 7)
        buffer_add_char(out, (char)(value | 0x80));
    buffer_add_char(out, (char)value);
}
