#include "flame/browse/moves.h"

void moves_select(struct browser *browser, const struct pane *pane, const struct merged *frame) {
    browser->state.row.size = 0;
    browser->state.place.pane = pane->kind;
    pane_set_path(pane, frame, &browser->state.place.selection);
}

static size_t position_of_pane(const struct view *view) {
    return view->shown[0] != view->pane->kind;
}

/* The tile that holds a frame of the zoom, or NULL if it was not placed. */
static const struct tile *tile_of(const struct tiling *tiling, const struct merged *frame) {
    for (size_t i = 0; i < tiling->tiles.count; i++) {
        const struct tile *tile = &tiling->tiles.items[i];
        if (tile->first->depth <= frame->depth && merged_is_within(tile->last, frame))
            return tile;
    }
    return NULL;
}

/* A folded chain is one step. The callers of the zoom are one each, and lead back to it. */
static struct merged *step_from(struct pane *pane, const struct tiling *tiling,
                                struct merged *frame, bool to_root) {
    if (frame->depth < pane->zoom->depth + to_root) {
        struct merged *next = to_root ? frame->parent : pane->zoom;
        while (!to_root && next->parent != frame)
            next = next->parent;
        return next;
    }
    const struct tile *tile = tile_of(tiling, frame);
    if (!to_root)
        return pane_widest_child(pane, tile ? tile->last : frame);
    frame = (tile ? tile->first : frame)->parent;
    tile = tile_of(tiling, frame);
    return tile ? tile->first : frame;
}

void moves_vertically(struct browser *browser, int step, size_t rows) {
    struct view *view = &browser->view;
    size_t position = position_of_pane(view);
    const struct tiling *tiling = &browser->tilings[position];
    bool to_root = (step > 0) == tiling->grows_up;
    struct merged *frame = view->selected, *next;
    if (to_root && !frame->parent && view->shown_count > 1) {
        struct pane *other = &view->panes[view->shown[!position]];
        moves_select(browser, other, &other->root);
        return;
    }
    while (rows-- && (next = step_from(view->pane, tiling, frame, to_root)))
        frame = next;
    moves_select(browser, view->pane, frame);
}

void moves_sideways(struct browser *browser, int step) {
    const struct tiling *tiling = &browser->tilings[position_of_pane(&browser->view)];
    size_t next = tiling->selected + (size_t)step;
    if (tiling->selected != SIZE_MAX && next < tiling->tiles.count &&
        tiling->tiles.items[next].row == tiling->tiles.items[tiling->selected].row)
        moves_select(browser, browser->view.pane, tiling->tiles.items[next].first);
}

static void choose_row(struct browser *browser, size_t row) {
    const struct view *view = &browser->view;
    uint32_t key = view->nodes.function_keys.items[view->rows.items[row].function];
    buffer_set(&browser->state.row, names_get(&view->nodes.keys, key));
}

void moves_in_panel(struct browser *browser, int step, size_t rows) {
    struct state *state = &browser->state;
    size_t count = browser->view.rows.count, row = view_row(&browser->view, state);
    if (!count || state->panel != PANEL_TABLE)
        state->panel_top =
            step > 0 ? state->panel_top + rows : state->panel_top - MIN(state->panel_top, rows);
    else if (row == SIZE_MAX)
        choose_row(browser, MIN(state->panel_top, count - 1));
    else
        choose_row(browser, step > 0 ? MIN(row + rows, count - 1) : row - MIN(row, rows));
}

static bool click_row(struct browser *browser, size_t line) {
    size_t row = browser->state.panel_top + line;
    if (browser->state.panel != PANEL_TABLE || line >= browser->panel_rows ||
        row >= browser->view.rows.count)
        return false;
    bool was_chosen = view_row(&browser->view, &browser->state) == row;
    choose_row(browser, row);
    return was_chosen;
}

bool moves_click(struct browser *browser, int x, int y) {
    const struct view *view = &browser->view;
    if (y > browser->panel_y)
        return click_row(browser, (size_t)(y - browser->panel_y - 1));
    for (size_t position = 0; position < view->shown_count; position++) {
        const struct tiling *tiling = &browser->tilings[position];
        const struct pane *pane = &view->panes[view->shown[position]];
        for (size_t i = 0; i < tiling->tiles.count; i++) {
            const struct tile *tile = &tiling->tiles.items[i];
            if (x < tile->left || x >= tile->right ||
                tiling_line(tiling, browser->state.tops[pane->kind], tile->row) != y)
                continue;
            bool was_selected = i == tiling->selected && !browser->state.row.size;
            moves_select(browser, pane,
                         tile->last == pane->zoom->parent ? tile->last : tile->first);
            return was_selected;
        }
    }
    return false;
}
