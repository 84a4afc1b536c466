#include "flame/chart/blocks.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/sort.h"
#include "lib/stacks/shared_depths.h"

/* A gap of under a quarter of a cell does not end a frame. A row needs a fiftieth of its lane. */
enum { MOST_LANES = 200, FEW_ROWS = 60, GAPS_IN_A_CELL = 4, LEAST_ROW_SHARE = 50 };

struct row {
    uint64_t start; /* Of the frame that is open. */
    weight_t weight_before;
    uint64_t covered_before;
    struct block cell; /* The thin frames since the last full cell. */
    uint64_t lead;     /* The cell's function has at least this much of its time. */
    struct block last; /* The cells before that, for as long as they look alike. */
    uint64_t covered;
};

struct builder {
    struct lane_blocks *out;
    uint64_t cell;
    VECTOR(struct row) rows;
    struct shared_depths shared;
};

double block_fullness(const struct block *block) {
    return block->end > block->start ? (double)block->covered / (double)(block->end - block->start)
                                     : 1;
}

static void add_to(struct block *block, const struct block *next) {
    block->end = next->end;
    block->covered += next->covered;
    block->weight += next->weight;
    block->frames += next->frames;
}

static bool is_near(const struct builder *builder, const struct block *a, const struct block *b) {
    return a->frames && b->start - a->end <= builder->cell / 2;
}

static void emit(struct builder *builder, struct block *block) {
    if (block->frames)
        *VECTOR_PUSH(builder->out->blocks) = *block;
    block->frames = 0;
}

static void close_cell(struct builder *builder, struct row *row) {
    struct block *cell = &row->cell, *last = &row->last;
    if (!cell->frames)
        return;
    if (cell->frames > 1 && row->lead <= cell->covered / 2)
        cell->name = NO_ID;
    if (is_near(builder, last, cell) && last->name == cell->name &&
        fabs(block_fullness(last) - block_fullness(cell)) < 0.4) {
        add_to(last, cell);
    } else {
        emit(builder, last);
        *last = *cell;
    }
    cell->frames = 0;
}

static void add_frame(struct builder *builder, struct row *row, struct block *frame) {
    struct block *cell = &row->cell;
    bool is_wide = frame->end - frame->start >= builder->cell;
    row->covered += frame->covered;
    if (is_wide || !is_near(builder, cell, frame) || cell->end - cell->start >= builder->cell)
        close_cell(builder, row);
    if (is_wide) {
        emit(builder, &row->last);
        emit(builder, frame);
    } else if (!cell->frames) {
        *cell = *frame;
        row->lead = frame->covered;
    } else {
        /* This is Boyer and Moore's majority vote, with time for votes. */
        add_to(cell, frame);
        if (cell->name == frame->name) {
            row->lead += frame->covered;
        } else if (row->lead >= frame->covered) {
            row->lead -= frame->covered;
        } else {
            row->lead = frame->covered - row->lead;
            cell->name = frame->name;
        }
    }
}

static void add_lane(struct builder *builder, const struct chart *chart) {
    const struct segment *all = builder->out->lane->segments.items;
    size_t count = builder->out->lane->segments.count;
    weight_t weight = 0;
    uint64_t covered = 0;
    for (size_t at = 0, open = 0; at < count; at++) {
        const struct stack *stack = chart_stack(chart, &all[at]);
        if (at + 8 < count) {
            prefetch(chart_stack(chart, &all[at + 8]));
            prefetch(chart_stack(chart, &all[at + 4])->frames);
        }
        while (builder->rows.count < stack->depth)
            *VECTOR_PUSH(builder->rows) = (struct row){0};
        for (; open < stack->depth; open++) {
            builder->rows.items[open].start = all[at].start;
            builder->rows.items[open].weight_before = weight;
            builder->rows.items[open].covered_before = covered;
        }
        weight += all[at].weight;
        covered += all[at].end - all[at].start;
        bool goes_on =
            at + 1 < count && all[at + 1].start - all[at].end <= builder->cell / GAPS_IN_A_CELL;
        open = goes_on
                   ? shared_depths_find(&builder->shared, stack, chart_stack(chart, &all[at + 1]))
                   : 0;
        for (uint32_t depth = (uint32_t)open; depth < stack->depth; depth++) {
            struct row *row = &builder->rows.items[depth];
            add_frame(builder, row,
                      &(struct block){.start = row->start,
                                      .end = all[at].end,
                                      .covered = covered - row->covered_before,
                                      .weight = weight - row->weight_before,
                                      .frames = 1,
                                      .name = stack->frames[depth],
                                      .row = depth});
        }
    }
    for (size_t depth = 0; depth < builder->rows.count; depth++) {
        close_cell(builder, &builder->rows.items[depth]);
        emit(builder, &builder->rows.items[depth].last);
        if (!depth ||
            builder->rows.items[depth].covered >= MAX(builder->cell, covered / LEAST_ROW_SHARE))
            builder->out->rows = (uint32_t)depth + 1;
    }
    builder->out->hidden_rows = (uint32_t)builder->rows.count - builder->out->rows;
}

static void choose_lanes(struct chart_blocks *blocks, const struct chart *chart) {
    size_t count = chart->lanes.count;
    struct lane_blocks *lanes = VECTOR_RESERVE(blocks->lanes, count);
    uint64_t *times = xcalloc(count, sizeof *times);
    for (size_t i = 0; i < count; i++) {
        const struct lane *lane = &chart->lanes.items[i];
        for (size_t at = 0; at < lane->segments.count; at++)
            times[i] += lane->segments.items[at].end - lane->segments.items[at].start;
        lanes[i] = (struct lane_blocks){.lane = lane, .covered = times[i]};
    }
    sort_by_key(times, count, sizeof *times);
    blocks->hidden_lanes = count - MIN(count, MOST_LANES);
    uint64_t least = times[blocks->hidden_lanes];
    size_t ties = 0;
    for (size_t i = blocks->hidden_lanes; i < count; i++)
        ties += times[i] == least;
    for (size_t i = 0; i < count; i++) {
        if (lanes[i].covered < least || (lanes[i].covered == least && !ties))
            continue;
        ties -= lanes[i].covered == least;
        lanes[blocks->lanes.count++] = lanes[i];
    }
    free(times);
}

void blocks_init(struct chart_blocks *blocks, const struct chart *chart, uint64_t cell) {
    *blocks = (struct chart_blocks){0};
    choose_lanes(blocks, chart);
    struct builder builder = {.cell = MAX(cell, 1)};
    size_t rows = 0;
    for (size_t i = 0; i < blocks->lanes.count; i++) {
        builder.out = &blocks->lanes.items[i];
        builder.rows.count = 0;
        add_lane(&builder, chart);
        rows += builder.rows.count;
    }
    free(builder.rows.items);
    shared_depths_deinit(&builder.shared);
    for (size_t i = 0; i < blocks->lanes.count; i++) {
        struct lane_blocks *lane = &blocks->lanes.items[i];
        if (rows <= FEW_ROWS) {
            lane->rows += lane->hidden_rows;
            lane->hidden_rows = 0;
        }
        size_t kept = 0;
        for (size_t at = 0; at < lane->blocks.count; at++)
            if (lane->blocks.items[at].row < lane->rows)
                lane->blocks.items[kept++] = lane->blocks.items[at];
        blocks->count += lane->blocks.count = kept;
    }
}

void blocks_deinit(struct chart_blocks *blocks) {
    for (size_t i = 0; i < blocks->lanes.count; i++)
        free(blocks->lanes.items[i].blocks.items);
    free(blocks->lanes.items);
}
