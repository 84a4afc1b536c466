/*
 * A timed profile's weight in cells of equal length, which fill columns from top to bottom.
 * Times here are microseconds from the recording's first sample.
 */
#pragma once

#include "flame/model/graph.h"

/* The room that a drawing has. */
struct timeline_room {
    uint32_t columns;
    uint32_t rows;
};

struct timeline {
    const struct graph *graph;
    uint64_t start; /* Of the first cell. */
    uint64_t slice; /* The length of a cell. */
    uint32_t cells;
    uint32_t rows; /* 1 in a plain strip. */
    uint32_t columns;
    bool waits_last; /* They do not in sliced input, which has them cut and merged already. */
    /* In a wall-clock profile every cell would be equally full, so its heat leaves out waits. */
    bool heat_is_running;
    bool *is_wait;  /* By stack. NULL if the profile has no waits. */
    weight_t unit;  /* The weight of a stack in any cell is a multiple of it. */
    weight_t *heat; /* By cell. */
    weight_t hottest;
};

/* The time that a run takes up. Only a wait has a length. */
struct stretch {
    uint64_t start;
    uint64_t length;
};

/* Chooses the cells from the recording's length, and fills them. Borrows the graph. */
void timeline_init(struct timeline *timeline, const struct graph *graph, struct timeline_room room);
void timeline_deinit(struct timeline *timeline);

struct stretch timeline_stretch(const struct timeline *timeline, const struct run *run);

static inline uint32_t timeline_cell(const struct timeline *timeline, uint64_t time) {
    return (uint32_t)((time - timeline->start) / timeline->slice);
}

static inline uint64_t timeline_cell_start(const struct timeline *timeline, uint32_t cell) {
    return timeline->start + cell * timeline->slice;
}

/* Whether a stretch goes on into a later cell. */
static inline bool timeline_crosses(const struct timeline *timeline, struct stretch stretch) {
    return stretch.length > timeline->slice - (stretch.start - timeline->start) % timeline->slice;
}

/* Whether the heat leaves a stack out. */
static inline bool timeline_is_cold(const struct timeline *timeline, uint32_t stack) {
    return timeline->heat_is_running && timeline->is_wait && timeline->is_wait[stack];
}

/* A cell's shade, from 0 if it is empty to LEVELS for the hottest. */
unsigned timeline_level(const struct timeline *timeline, uint32_t cell, unsigned levels);

/* The round number of columns between labels that must be at least LEAST columns apart. */
uint32_t timeline_label_step(double least);

/* Appends a time as `20 ms` or `1.5 s`. */
void timeline_add_time(struct buffer *out, uint64_t time);

/* Appends the label of the time at which a column starts, in seconds. */
void timeline_add_label(struct buffer *out, const struct timeline *timeline, uint32_t column);

/* Appends how long the cells and the columns are, and what their heat is of. */
void timeline_describe(struct buffer *out, const struct timeline *timeline);
