/* A recording is a row of chunks, each with its own types, pools and clock. */
#pragma once

#include "collapse/readers/jfr/metadata.h"
#include "lib/io/input.h"

#define JFR_MAGIC SPAN("FLR\0")
#define JFR_LARGEST_CHUNK ((uint64_t)2 << 30)

enum { JFR_HEADER_SIZE = 68, JFR_METADATA_EVENT = 0, JFR_POOLS_EVENT = 1 };

/* Offsets but the first count from the chunk's start. */
struct jfr_header {
    uint64_t offset;
    uint64_t size;
    uint64_t last_pools;
    uint64_t metadata;
    uint64_t start_date; /* In nanoseconds since 1970. */
    uint64_t duration;
    uint64_t start_ticks;
    uint64_t ticks_per_second;
    bool is_unfinished; /* It was still being written, or is cut off. */
};

/*
 * Reads the header at OFFSET, and sets *NEXT to where the next chunk may start. *PROBLEM is NULL,
 * or says why the bytes up to there are no chunk.
 */
MUST_CHECK struct error *jfr_header_read(struct jfr_header *header, const struct file_part *file,
                                         uint64_t offset, uint64_t *next, const char **problem);

/* SPAN is in ticks. The result stops at INT64_MAX. */
uint64_t jfr_nanoseconds(const struct jfr_header *header, uint64_t span);

/* In nanoseconds since 1970. */
uint64_t jfr_date(const struct jfr_header *header, uint64_t ticks);

/* All zeros is ready for jfr_chunk_load, which may be called again and again. */
struct jfr_chunk {
    struct jfr_header header;
    struct buffer bytes;
    struct jfr_metadata metadata;
};

void jfr_chunk_deinit(struct jfr_chunk *chunk);

/*
 * Reads a chunk and its types. An unfinished one is shortened to what can be named, which may be a
 * size of 0. Returns NULL, or what is wrong.
 */
const char *jfr_chunk_load(struct jfr_chunk *chunk, const struct file_part *file,
                           const struct jfr_header *header);

struct jfr_event {
    uint64_t type_id;
    uint64_t end; /* The offset of the next one. */
    struct jfr_cursor body;
};

/* Returns false if no whole event starts at OFFSET. */
static inline bool jfr_chunk_event(const struct jfr_chunk *chunk, uint64_t offset,
                                   struct jfr_event *event) {
    if (offset < JFR_HEADER_SIZE || offset >= chunk->header.size)
        return false;
    const uint8_t *bytes = (const uint8_t *)chunk->bytes.data;
    struct jfr_cursor body = {.at = bytes + offset, .end = bytes + chunk->header.size};
    uint64_t end = offset + (uint32_t)jfr_number(&body), type_id = jfr_number(&body);
    if (body.failed || end > chunk->header.size || bytes + end < body.at)
        return false;
    body.end = bytes + end;
    *event = (struct jfr_event){.type_id = type_id, .end = end, .body = body};
    return true;
}
