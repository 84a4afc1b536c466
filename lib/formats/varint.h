/* Numbers that are not negative, in groups of seven bits, the lowest first, as protobuf has them.
 */
#pragma once

#include "lib/base/buffer.h"

__extension__ static inline void varint_add(struct buffer *out, __int128 value) {
    for (; value >= 0x80; value >>= 7)
        buffer_add_char(out, (char)(value | 0x80));
    buffer_add_char(out, (char)value);
}
