/*
 * What is drawn of a chart at one scale. Frames that are too thin are merged with their neighbours.
 * flame/viewer/chart/blocks.js does the same for any range.
 */
#pragma once

#include "flame/chart/chart.h"

/* A frame, or several thin ones in one row. */
struct block {
    uint64_t start;
    uint64_t end;
    uint64_t covered; /* The time in its frames, without the gaps in and between them. */
    weight_t weight;
    uint32_t frames;
    uint32_t name; /* Of the function that has most of that time, or NO_ID if none clearly does. */
    uint32_t row;
};

struct lane_blocks {
    const struct lane *lane;
    VECTOR(struct block) blocks; /* Those of one row are from left to right. */
    uint64_t covered;
    uint32_t rows;
    uint32_t hidden_rows; /* Deeper ones, which together are too thin to be worth their height. */
};

struct chart_blocks {
    VECTOR(struct lane_blocks) lanes;
    size_t hidden_lanes; /* The least busy, if there are very many. */
    size_t count;
};

/* Frames that are shorter than CELL are thin. */
void blocks_init(struct chart_blocks *blocks, const struct chart *chart, uint64_t cell);
static inline const struct frame *block_frame(const struct chart *chart,
                                              const struct block *block) {
    return block->name == NO_ID ? &NO_FRAME : profile_frame(&chart->graph->profile, block->name);
}

void blocks_deinit(struct chart_blocks *blocks);

/* The share of a block that is not gaps. */
double block_fullness(const struct block *block);

/* The colour of a block that has no name. */
enum { BLOCK_GREY = 0xA09890 };
