#include "collapse/perfdata/stream.h"

enum { LARGEST_TRACING_DATA = 256 << 20 };

enum framing { RECORD_WHOLE, RECORD_PARTIAL, RECORD_INVALID };

static const char CUT_OFF[] = "the recording is cut off";

void stream_deinit(struct stream *stream) {
    ZSTD_freeDCtx(stream->zstd);
}

static inline enum framing take_record(struct window *window, bool swap, struct record *record) {
    struct span bytes = window_bytes(window);
    if (bytes.size < RECORD_HEADER_SIZE)
        return RECORD_PARTIAL;
    *record = record_at(bytes, swap);
    struct cursor size = {span_skip(bytes, 6), swap};
    if (!record->type || record->type > RECORD_LARGEST_PLAUSIBLE ||
        cursor_u16(&size) < RECORD_HEADER_SIZE)
        return RECORD_INVALID;
    if (record->body.failed)
        return RECORD_PARTIAL;
    window->taken += RECORD_HEADER_SIZE + record->body.rest.size;
    return RECORD_WHOLE;
}

static bool read_more(struct stream *stream) {
    size_t size;
    char *room = window_room(&stream->outer, stream->pool, &size);
    size = extent_read(stream->extent, stream->input, room, size);
    stream->outer.block->size += size;
    messages_progress(stream->input->messages, stream->input->name, stream->extent->offset,
                      stream->extent->end == UINT64_MAX ? 0 : stream->extent->end);
    return size > 0;
}

static void unpack_more(struct stream *stream) {
    if (!stream->zstd && !(stream->zstd = ZSTD_createDCtx()))
        out_of_memory();
    ZSTD_inBuffer in = {stream->packed.data, stream->packed.size, 0};
    ZSTD_outBuffer out = {0};
    out.dst = window_room(&stream->inner, stream->pool, &out.size);
    if (ZSTD_isError(ZSTD_decompressStream(stream->zstd, &out, &in)))
        stream->damage = "the compressed data is damaged";
    stream->inner.block->size += out.pos;
    stream->packed = span_skip(stream->packed, in.pos);
    stream->unpacking = !stream->damage && (stream->packed.size || out.pos == out.size);
}

/* Takes the bytes that follow a record without being part of it. OUT may be NULL. */
static void take_payload(struct stream *stream, uint64_t size, struct buffer *out) {
    for (;;) {
        struct span part = span_head(window_bytes(&stream->outer), size);
        if (out && out->size < LARGEST_TRACING_DATA)
            buffer_add(out, part);
        stream->outer.taken += part.size;
        if (!(size -= part.size))
            return;
        if (!read_more(stream)) {
            stream->damage = CUT_OFF;
            return;
        }
    }
}

/* Deals with the records that are about the stream itself, and says whether this was one. */
static bool absorb(struct stream *stream, struct record *record) {
    if (record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2) {
        uint64_t size =
            record->type == RECORD_COMPRESSED2 ? cursor_u64(&record->body) : record->body.rest.size;
        stream->packed = cursor_bytes(&record->body, size);
        stream->unpacking = !record->body.failed;
        if (record->body.failed)
            stream->damage = "a compressed record is damaged";
    } else if (record->type == RECORD_AUXTRACE) {
        take_payload(stream, cursor_u64(&record->body), NULL);
    } else if (record->type == RECORD_TRACING_DATA) {
        struct buffer data = {0};
        take_payload(stream, cursor_u32(&record->body), &data);
        recording_await_readers(stream->recording);
        recording_add_feature(stream->recording, FEATURE_TRACING_DATA,
                              (struct cursor){buffer_span(&data)});
        buffer_deinit(&data);
    } else {
        return false;
    }
    return true;
}

static bool is_complete(const struct stream *stream) {
    const struct extent *extent = stream->extent;
    return !window_bytes(&stream->outer).size && !window_bytes(&stream->inner).size &&
           (extent->end == UINT64_MAX || extent->offset == extent->end);
}

struct block *stream_next(struct stream *stream, struct record *record) {
    bool swap = stream->recording->swap;
    for (;;) {
        enum framing framing = take_record(&stream->inner, swap, record);
        if (framing == RECORD_WHOLE)
            return stream->inner.block;
        if (framing == RECORD_PARTIAL && stream->unpacking) {
            unpack_more(stream);
            continue;
        }
        if (stream->damage)
            return NULL;
        if (framing == RECORD_PARTIAL) {
            stream->offset = stream->extent->offset - window_bytes(&stream->outer).size;
            framing = take_record(&stream->outer, swap, record);
        }
        if (framing == RECORD_WHOLE && !absorb(stream, record))
            return stream->outer.block;
        if (framing == RECORD_INVALID) {
            stream->damage = "what follows is not a record";
            return NULL;
        }
        if (framing == RECORD_PARTIAL && !read_more(stream)) {
            stream->damage = is_complete(stream) ? NULL : CUT_OFF;
            return NULL;
        }
    }
}
