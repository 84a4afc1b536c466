/* gzip and zstd layers. Both take several members in a row, as `cat a.gz b.gz` makes. */
#include <limits.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "lib/io/source.h"

enum { READ_SIZE = 128 << 10, GZIP_WINDOW = 15 + 16, ZSTD_LARGEST_WINDOW_LOG = 31 };

struct decompressor {
    struct source source;
    struct source *below;
    ZSTD_DCtx *zstd; /* NULL for gzip. */
    z_stream gzip;
    bool inside_member;
};

/* One call of a library. It advances IN and OUT, and returns the cause of damage or NULL. */
static const char *step_gzip(struct decompressor *self, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    /* Tapes and some archivers pad the last member with zeros. */
    if (!self->inside_member && in->size && *(const char *)in->src == 0) {
        in->pos++;
        return NULL;
    }
    z_stream *stream = &self->gzip;
    stream->next_in = (Bytef *)in->src;
    stream->avail_in = (uInt)in->size;
    stream->next_out = out->dst;
    stream->avail_out = (uInt)out->size;
    int status = inflate(stream, Z_NO_FLUSH);
    in->pos = in->size - stream->avail_in;
    out->pos = out->size - stream->avail_out;
    self->inside_member = status != Z_STREAM_END;
    if (status == Z_MEM_ERROR)
        out_of_memory();
    if (status == Z_STREAM_END)
        status = inflateReset(stream);
    return status == Z_OK || status == Z_BUF_ERROR ? NULL : "the gzip data is damaged";
}

static const char *step_zstd(struct decompressor *self, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    size_t status = ZSTD_decompressStream(self->zstd, out, in);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        out_of_memory();
    self->inside_member = status != 0;
    return ZSTD_isError(status) ? "the zstd data is damaged" : NULL;
}

static size_t decompress(struct source *source, char *to, size_t size, const char **damage) {
    struct decompressor *self = (struct decompressor *)source;
    for (;;) {
        struct span packed = source_peek_some(self->below, READ_SIZE);
        if (!packed.size && !self->inside_member) {
            *damage = self->below->damage;
            return 0;
        }
        ZSTD_inBuffer in = {.src = packed.data, .size = packed.size, .pos = 0};
        ZSTD_outBuffer out = {.dst = to, .size = MIN(size, INT_MAX), .pos = 0};
        *damage = self->zstd ? step_zstd(self, &in, &out) : step_gzip(self, &in, &out);
        source_skip(self->below, in.pos);
        if (!*damage && !packed.size && !out.pos && self->inside_member)
            *damage = self->zstd ? "the zstd data is cut off" : "the gzip data is cut off";
        if (out.pos || *damage)
            return out.pos;
    }
}

static void destroy(struct source *source) {
    struct decompressor *self = (struct decompressor *)source;
    if (self->zstd)
        ZSTD_freeDCtx(self->zstd);
    else
        inflateEnd(&self->gzip);
    source_destroy(self->below);
    free(self);
}

static bool is_zstd(struct span magic) {
    /* pzstd starts with a skippable frame. */
    bool skippable = span_ends(magic, SPAN("\x2a\x4d\x18")) && (magic.data[0] & 0xF0) == 0x50;
    return skippable || span_equal(magic, SPAN("\x28\xb5\x2f\xfd"));
}

struct source *source_decompress(struct source *below) {
    struct span magic = source_peek(below, 4);
    bool zstd = is_zstd(magic);
    if (!zstd && !span_starts(magic, SPAN("\x1f\x8b")))
        return NULL;
    struct decompressor *self = xcalloc(1, sizeof *self);
    self->source = (struct source){.read = decompress, .destroy = destroy};
    self->below = below;
    if (zstd ? !(self->zstd = ZSTD_createDCtx()) : inflateInit2(&self->gzip, GZIP_WINDOW) != Z_OK)
        out_of_memory();
    if (zstd)
        ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, ZSTD_LARGEST_WINDOW_LOG);
    return &self->source;
}
