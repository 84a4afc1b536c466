/* The records of one extent, in the order in which they were written, and unpacked. */
#pragma once

#include <zstd.h>

#include "collapse/readers/perf_data/file/blocks.h"
#include "collapse/readers/perf_data/file/container.h"

/* Set the first four members and zero the rest. */
struct record_reader {
    struct extent *extent;
    struct input *input;
    struct recording *recording;
    struct block_pool *pool;

    struct window outer;
    struct window inner; /* What came out of the compressed records, which form one zstd stream. */
    ZSTD_DCtx *zstd;
    struct span packed;
    bool unpacking;

    bool meets_recording; /* Another recording starts at the offset, as `cat` leaves them. */
    const char *damage;   /* Why it ended early. */
    uint64_t offset;      /* Of the last record, or of the damage. */
};

void record_reader_deinit(struct record_reader *reader);

/*
 * Returns the block that holds the next record, or NULL at the end. The record is valid until the
 * next call, or for as long as the caller counts itself among the block's users.
 */
struct block *record_reader_next(struct record_reader *reader, struct record *record);
