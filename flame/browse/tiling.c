#include "flame/browse/tiling.h"

#include <math.h>
#include <stdlib.h>

/*
 * A chain is frames of which each has nearly all of its caller's width. One is folded if it has
 * SHORTEST_CHAIN frames before its last, which keeps its own row, and is wide enough to be read.
 */
enum { SHORTEST_CHAIN = 3, CHAIN_PERCENT = 96, NARROWEST_CHAIN = 12, MARGIN_ROWS = 2 };

struct tiler {
    struct tiling *tiling;
    struct pane *pane;
    const struct merged **path; /* To the selection, by depth. */
    uint32_t depth;             /* The selection's. */
    bool folds;
};

static bool is_on_path(const struct tiler *tiler, const struct merged *frame) {
    return frame->depth <= tiler->depth && tiler->path[frame->depth] == frame;
}

static struct merged *next_in_chain(const struct tiler *tiler, struct merged *frame,
                                    weight_t width) {
    struct merged *child = pane_widest_child(tiler->pane, frame);
    bool turns_off = child && is_on_path(tiler, frame) && frame->depth < tiler->depth &&
                     !is_on_path(tiler, child);
    return child && !turns_off && child->width * 100 >= width * CHAIN_PERCENT ? child : NULL;
}

/* The chain that a zoom starts with stays open, as that is the way to look into one. */
static void fold_chain(const struct tiler *tiler, struct tile *tile) {
    struct merged *first = tile->first, *end = first, *zoom = tiler->pane->zoom;
    if (!tiler->folds || first == zoom || tile->size < NARROWEST_CHAIN ||
        (zoom->parent && first->width * 100 >= zoom->width * CHAIN_PERCENT))
        return;
    for (struct merged *next; (next = next_in_chain(tiler, end, first->width));)
        end = next;
    if (end->depth - first->depth >= SHORTEST_CHAIN)
        tile->last = end->parent;
}

/* A frame on the way to the selection gets a column, however thin it is. */
static void add_tile(const struct tiler *tiler, struct tile tile) {
    struct tiling *tiling = tiler->tiling;
    tile.left = (int)lround(tile.start);
    tile.right = (int)lround(tile.start + tile.size);
    bool is_needed = is_on_path(tiler, tile.first);
    if (tile.left == tile.right && is_needed) {
        tile.left = MIN((int)tile.start, tiling->columns - 1);
        tile.right = tile.left + 1;
    } else if (tile.left == tile.right || (tile.size < 0.5 && !is_needed)) {
        if (tile.left != tile.right)
            *VECTOR_PUSH(tiling->specks) = tile;
        return;
    }
    fold_chain(tiler, &tile);
    if (is_needed && tile.last->depth >= tiler->depth)
        tiling->selected = tiling->tiles.count;
    *VECTOR_PUSH(tiling->tiles) = tile;
}

/* The neighbours of a function that recurses can add up to more than it has. */
static void add_children(const struct tiler *tiler, struct tile parent) {
    struct merged *frame = parent.last;
    pane_open(tiler->pane, frame);
    weight_t sum = 0, offset = 0;
    for (uint32_t i = 0; i < frame->child_count; i++)
        sum += frame->children[i].width;
    double scale = parent.size / (double)MAX(MAX(sum, parent.first->width), 1);
    for (struct merged *child = frame->children; child < frame->children + frame->child_count;
         offset += child++->width)
        add_tile(tiler, (struct tile){.first = child,
                                      .last = child,
                                      .row = parent.row + 1,
                                      .start = parent.start + (double)offset * scale,
                                      .size = (double)child->width * scale});
}

/* Places the first ROWS, one more, and the way to the selection. The zoom's callers take one. */
static void place_rows(const struct tiler *tiler, size_t rows) {
    struct tiling *tiling = tiler->tiling;
    struct merged *zoom = tiler->pane->zoom;
    struct tile whole = {
        .first = &tiler->pane->root, .last = zoom->parent, .size = tiling->columns};
    tiling->tiles.count = tiling->specks.count = 0;
    tiling->selected = SIZE_MAX;
    if (zoom->parent)
        add_tile(&(struct tiler){tiling, tiler->pane, tiler->path, tiler->depth}, whole);
    whole.row = tiling->tiles.count;
    whole.first = whole.last = zoom;
    add_tile(tiler, whole);
    for (size_t i = whole.row; i < tiling->tiles.count; i++)
        if (tiling->tiles.items[i].row < rows || is_on_path(tiler, tiling->tiles.items[i].last))
            add_children(tiler, tiling->tiles.items[i]);
    tiling->has_more = VECTOR_LAST(tiling->tiles).row >= rows;
}

void tiling_fill(struct tiling *tiling, struct pane *pane, const struct merged *selected,
                 size_t *top) {
    struct tiler tiler = {.tiling = tiling, .pane = pane, .depth = selected ? selected->depth : 0};
    tiler.path = xcalloc(tiler.depth + 1, sizeof(void *));
    for (const struct merged *frame = selected; frame; frame = frame->parent)
        tiler.path[frame->depth] = frame;
    place_rows(&tiler, tiling->rows);
    tiler.folds = tiling->has_more;
    if (tiler.folds)
        place_rows(&tiler, tiling->rows);
    if (tiling->selected != SIZE_MAX) {
        size_t row = tiling->tiles.items[tiling->selected].row;
        size_t margin = MIN((size_t)MARGIN_ROWS, (tiling->rows - 1) / 2);
        *top = MIN(*top, row - MIN(row, margin));
        *top = MAX(*top + tiling->rows, row + margin + 1) - tiling->rows;
    }
    if (*top && tiling->has_more)
        place_rows(&tiler, *top + tiling->rows);
    size_t rows = VECTOR_LAST(tiling->tiles).row + 1;
    *top = MIN(*top, rows - MIN(rows, tiling->rows));
    free(tiler.path);
}

void tiling_deinit(struct tiling *tiling) {
    free(tiling->tiles.items);
    free(tiling->specks.items);
}

int tiling_line(const struct tiling *tiling, size_t top, size_t row) {
    if (row < top || row >= top + tiling->rows)
        return -1;
    return tiling->y + (int)(tiling->grows_up ? tiling->rows - 1 - (row - top) : row - top);
}
