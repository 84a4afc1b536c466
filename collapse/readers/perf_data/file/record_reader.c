#include "collapse/readers/perf_data/file/record_reader.h"

enum { LARGEST_TRACING_DATA = 256 << 20, BYTES_AHEAD = 2048, RECORDS_AHEAD = 4 };

enum framing { RECORD_WHOLE, RECORD_PARTIAL, RECORD_INVALID };

static const char CUT_OFF[] = "the recording is cut off";

void record_reader_deinit(struct record_reader *reader) {
    ZSTD_freeDCtx(reader->zstd);
}

static inline enum framing take_record(struct window *window, bool swap, struct record *record) {
    struct span bytes = window_bytes(window);
    if (bytes.size < RECORD_HEADER_SIZE)
        return RECORD_PARTIAL;
    *record = record_at(bytes, swap);
    struct cursor size = {.rest = span_skip(bytes, 6), .swap = swap};
    if (!record->type || record->type > RECORD_LARGEST_PLAUSIBLE ||
        cursor_u16(&size) < RECORD_HEADER_SIZE)
        return RECORD_INVALID;
    if (record->body.failed)
        return RECORD_PARTIAL;
    window->taken += RECORD_HEADER_SIZE + record->body.rest.size;
    /*
     * Only a header tells where the next one is, so all that may hold one is fetched ahead. Large
     * records hold copies of stacks, and mostly have the same size.
     */
    size_t whole = RECORD_HEADER_SIZE + record->body.rest.size;
    size_t ahead = whole > BYTES_AHEAD ? RECORDS_AHEAD * whole : BYTES_AHEAD;
    for (size_t at = 0; at < (whole > BYTES_AHEAD ? 128 : whole); at += 64)
        prefetch(bytes.data + MIN(ahead + at, bytes.size));
    return RECORD_WHOLE;
}

static size_t read_now(struct record_reader *reader) {
    size_t size;
    char *room = window_room(&reader->outer, reader->pool, &size);
    size = extent_read(reader->extent, reader->input, room, size);
    reader->outer.block->size += size;
    return size;
}

static bool read_more(struct record_reader *reader) {
    struct extent *extent = reader->extent;
    size_t size = extent->fd < 0 ? 0
                                 : window_map(&reader->outer, reader->pool, extent->fd,
                                              extent->offset, extent->end);
    if (size)
        extent->mapped_end = extent->offset += size;
    else
        size = read_now(reader);
    messages_progress(reader->input->messages, reader->input->name, extent->offset,
                      extent->end == UINT64_MAX ? 0 : extent->end);
    return size > 0;
}

static void unpack_more(struct record_reader *reader) {
    if (!reader->zstd && !(reader->zstd = ZSTD_createDCtx()))
        out_of_memory();
    ZSTD_inBuffer in = {.src = reader->packed.data, .size = reader->packed.size, .pos = 0};
    ZSTD_outBuffer out = {0};
    out.dst = window_room(&reader->inner, reader->pool, &out.size);
    if (ZSTD_isError(MEMORY_CHECKED(ZSTD_decompressStream(reader->zstd, &out, &in))))
        reader->damage = "the compressed data is damaged";
    reader->inner.block->size += out.pos;
    reader->packed = span_skip(reader->packed, in.pos);
    reader->unpacking = !reader->damage && (reader->packed.size || out.pos == out.size);
}

/* Takes the bytes that follow a record without being part of it. OUT may be NULL. */
static void take_payload(struct record_reader *reader, uint64_t size, struct buffer *out) {
    for (;;) {
        struct span part = span_head(window_bytes(&reader->outer), size);
        if (out && out->size < LARGEST_TRACING_DATA)
            buffer_add(out, part);
        reader->outer.taken += part.size;
        if (!(size -= part.size))
            return;
        if (!read_more(reader)) {
            reader->damage = CUT_OFF;
            return;
        }
    }
}

/* Deals with the records that are about the stream itself, and says whether this was one. */
static bool absorb(struct record_reader *reader, struct record *record) {
    if (record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2) {
        uint64_t size =
            record->type == RECORD_COMPRESSED2 ? cursor_u64(&record->body) : record->body.rest.size;
        reader->packed = cursor_bytes(&record->body, size);
        reader->unpacking = !record->body.failed;
        if (record->body.failed)
            reader->damage = "a compressed record is damaged";
    } else if (record->type == RECORD_AUXTRACE) {
        take_payload(reader, cursor_u64(&record->body), NULL);
    } else if (record->type == RECORD_TRACING_DATA) {
        struct buffer data = {0};
        take_payload(reader, cursor_u32(&record->body), &data);
        recording_add_feature(reader->recording, FEATURE_TRACING_DATA,
                              (struct cursor){.rest = buffer_span(&data)});
        buffer_deinit(&data);
    } else {
        return false;
    }
    return true;
}

static bool is_complete(const struct record_reader *reader) {
    const struct extent *extent = reader->extent;
    return !window_bytes(&reader->outer).size && !window_bytes(&reader->inner).size &&
           (extent->end == UINT64_MAX || extent->offset == extent->end);
}

static void stop_at_other_bytes(struct record_reader *reader) {
    struct span bytes = window_bytes(&reader->outer);
    reader->meets_recording = perf_has_magic(bytes);
    if (reader->meets_recording && reader->extent->fd < 0)
        input_unread(reader->input, bytes);
    if (!reader->meets_recording)
        reader->damage = "what follows is not a record";
    else if (reader->extent->end != UINT64_MAX || window_bytes(&reader->inner).size)
        reader->damage = CUT_OFF;
}

struct block *record_reader_next(struct record_reader *reader, struct record *record) {
    bool swap = reader->recording->swap;
    for (;;) {
        enum framing framing = take_record(&reader->inner, swap, record);
        if (framing == RECORD_WHOLE)
            return reader->inner.block;
        if (framing == RECORD_PARTIAL && reader->unpacking) {
            unpack_more(reader);
            continue;
        }
        if (reader->damage)
            return NULL;
        if (framing == RECORD_PARTIAL) {
            reader->offset = reader->extent->offset - window_bytes(&reader->outer).size;
            framing = take_record(&reader->outer, swap, record);
        }
        if (framing == RECORD_WHOLE && !absorb(reader, record))
            return reader->outer.block;
        if (framing == RECORD_INVALID) {
            stop_at_other_bytes(reader);
            return NULL;
        }
        if (framing == RECORD_PARTIAL && !read_more(reader)) {
            reader->damage = is_complete(reader) ? NULL : CUT_OFF;
            return NULL;
        }
    }
}
