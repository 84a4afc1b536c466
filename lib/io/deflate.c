#include "lib/io/deflate.h"

#include <zlib.h>

enum { GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 8, STEP = 64 << 10 };

void deflate_gzip(struct buffer *out, struct span bytes, int level) {
    z_stream stream = {0};
    if (deflateInit2(&stream, level, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) !=
        Z_OK)
        out_of_memory();
    for (int status = Z_OK; status != Z_STREAM_END;) {
        struct span part = span_head(bytes, STEP);
        stream.next_in = (Bytef *)part.data;
        stream.avail_in = (uInt)part.size;
        stream.next_out = (Bytef *)buffer_reserve(out, STEP);
        stream.avail_out = STEP;
        status = deflate(&stream, part.size == bytes.size ? Z_FINISH : Z_NO_FLUSH);
        bytes = span_skip(bytes, part.size - stream.avail_in);
        out->size += STEP - stream.avail_out;
    }
    deflateEnd(&stream);
}
