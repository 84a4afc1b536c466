#include "collapse/readers/jfr/chunk.h"

#include <inttypes.h>

#include "lib/base/cursor.h"
#include "lib/io/files.h"
#include "lib/profile/timestamp.h"

enum { SEARCH_BLOCK = 4096, NEWEST_VERSION = 2 };

/* The JDK sets one of these in the last pools of each flush. */
enum { POOLS_END_FLUSH = 1, POOLS_HOLD_HEADER = 2 };

static bool read_at(const struct file_part *file, void *to, size_t size, uint64_t offset) {
    return file_read_at(file->fd, to, size, file->start + offset) == size;
}

/* The offset of the first header from FROM on, or else the size of the file. */
static uint64_t find_header(const struct file_part *file, uint64_t from) {
    const struct span mark = SPAN("FLR\0\0\2\0");
    char block[SEARCH_BLOCK];
    for (; from + mark.size <= file->size; from += sizeof block - mark.size) {
        struct span bytes = {block, MIN(sizeof block, file->size - from)};
        if (!read_at(file, block, bytes.size, from))
            break;
        /* Pools hold copies of their chunk's header, as an array with its size before it. */
        for (const char *at; (at = span_search(span_skip(bytes, 1), mark));) {
            if (at[-1] != JFR_HEADER_SIZE)
                return from + (uint64_t)(at - block);
            bytes = span_between(at, span_end(bytes));
        }
    }
    return file->size;
}

static void parse_header(struct jfr_header *header, struct cursor *cursor) {
    header->size = cursor_u64(cursor);
    header->last_pools = cursor_u64(cursor);
    header->metadata = cursor_u64(cursor);
    header->start_date = cursor_u64(cursor);
    header->duration = cursor_u64(cursor);
    header->start_ticks = cursor_u64(cursor);
    header->ticks_per_second = cursor_u64(cursor);
    /* The first byte of the flags counts flushes, and is 0 once the chunk is closed. */
    header->is_unfinished = cursor_u32(cursor) >> 24 || !header->last_pools || !header->metadata;
}

struct error *jfr_header_read(struct jfr_header *header, const struct file_part *file,
                              uint64_t offset, uint64_t *next, const char **problem) {
    char bytes[JFR_HEADER_SIZE];
    uint64_t left = file->size - offset;
    struct cursor cursor = {.rest = {bytes, MIN(sizeof bytes, left)},
                            .swap = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__};
    if (!read_at(file, bytes, cursor.rest.size, offset))
        return error_create("cannot read it at offset %" PRIu64, offset);
    bool has_magic = span_eat(&cursor.rest, JFR_MAGIC);
    unsigned major = cursor_u16(&cursor), minor = cursor_u16(&cursor);
    bool is_known = has_magic && major && major <= NEWEST_VERSION;
    if (has_magic && !is_known && !cursor.failed && !offset)
        return error_create("this is version %u.%u of JFR's format, and only 1 and 2 are read; "
                            "record with OpenJDK 8u262 or later, or with async-profiler",
                            major, minor);
    *header = (struct jfr_header){.offset = offset};
    parse_header(header, &cursor);
    *problem = NULL;
    if (cursor.failed)
        *problem = "a chunk's header is cut off";
    else if (!is_known || !header->ticks_per_second ||
             (!header->is_unfinished && header->size < JFR_HEADER_SIZE))
        *problem = "no chunk starts here";
    header->is_unfinished |= header->size > left;
    if (*problem || header->is_unfinished)
        header->size = find_header(file, offset + (*problem ? 0 : JFR_HEADER_SIZE - 1)) - offset;
    *next = offset + header->size;
    if (!*problem && header->size > JFR_LARGEST_CHUNK)
        return error_create("a chunk is over 2 GiB; record with a smaller maxchunksize, or for "
                            "async-profiler a smaller --chunksize");
    return NULL;
}

uint64_t jfr_nanoseconds(const struct jfr_header *header, uint64_t span) {
    __extension__ unsigned __int128 time = span;
    if (header->ticks_per_second != SECOND)
        time = time * SECOND / header->ticks_per_second;
    return (uint64_t)MIN(time, INT64_MAX);
}

uint64_t jfr_date(const struct jfr_header *header, uint64_t ticks) {
    uint64_t start = MIN(header->start_date, INT64_MAX), since = ticks - header->start_ticks;
    if ((int64_t)since >= 0)
        return MIN(start + jfr_nanoseconds(header, since), INT64_MAX);
    return start - MIN(jfr_nanoseconds(header, -since), start);
}

/* The names for a sample are written after it, so only what comes before a flush can be used. */
static void end_at_last_flush(struct jfr_chunk *chunk) {
    struct jfr_header found = chunk->header;
    struct jfr_event event;
    uint64_t metadata = 0;
    found.size = 0;
    for (uint64_t at = JFR_HEADER_SIZE; jfr_chunk_event(chunk, at, &event); at = event.end) {
        if (event.type_id == JFR_METADATA_EVENT && metadata != chunk->header.metadata)
            metadata = at;
        if (event.type_id != JFR_POOLS_EVENT || !metadata)
            continue;
        jfr_skip_numbers(&event.body, 3);
        if (jfr_byte(&event.body) & (POOLS_END_FLUSH | POOLS_HOLD_HEADER) ||
            at == chunk->header.last_pools) {
            found.size = event.end;
            found.last_pools = at;
            found.metadata = metadata;
        }
    }
    chunk->header = found;
}

const char *jfr_chunk_load(struct jfr_chunk *chunk, const struct file_part *file,
                           const struct jfr_header *header) {
    jfr_metadata_deinit(&chunk->metadata);
    chunk->header = *header;
    if (!read_at(file, buffer_reserve(&chunk->bytes, header->size), header->size, header->offset))
        return "a chunk cannot be read";
    if (header->is_unfinished)
        end_at_last_flush(chunk);
    if (!chunk->header.size)
        return NULL;
    struct jfr_event event;
    if (!jfr_chunk_event(chunk, chunk->header.metadata, &event) ||
        event.type_id != JFR_METADATA_EVENT)
        return "a chunk has no list of types";
    return jfr_metadata_read(&chunk->metadata, event.body);
}

void jfr_chunk_deinit(struct jfr_chunk *chunk) {
    buffer_deinit(&chunk->bytes);
    jfr_metadata_deinit(&chunk->metadata);
}
