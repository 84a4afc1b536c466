#include "flame/browse/draw.h"

#include <math.h>

#include "flame/browse/keys.h"
#include "flame/browse/panels.h"
#include "flame/browse/screen.h"
#include "flame/browse/words.h"
#include "flame/color/legend.h"
#include "flame/model/label.h"
#include "lib/base/utf8.h"

enum { FOOTER_LINES = 3, FEWEST_LINES = 10, FEWEST_COLUMNS = 20 };

/* Writes TEXT as a whole line, and empties it. Plain ones have figures, which must not be cut. */
static void put_line(int y, enum look look, struct buffer *text) {
    size_t columns = (size_t)screen_columns();
    if (columns > 3 && utf8_columns(buffer_span(text)) > columns) {
        struct span head = utf8_head_columns(buffer_span(text), columns - 2);
        const char *space = look == LOOK_PLAIN ? span_find_last(head, ' ') : NULL;
        text->size = space ? (size_t)(space + 1 - head.data) : head.size;
        buffer_add_string(text, "..");
    }
    screen_set_look(look, 0);
    screen_put(y, 0, screen_columns(), buffer_span(text), ' ');
    text->size = 0;
}

static const struct frame *frame_of(const struct pane *pane, const struct merged *frame) {
    uint32_t id = pane_node(pane, frame)->frame;
    return id == NO_ID ? &ROOT_FRAME : profile_frame(pane->nodes->profile, id);
}

static color_t color_of(const struct view *view, const struct pane *pane,
                        const struct merged *frame) {
    bool is_differential = view->value.is_differential;
    struct sides self = is_differential ? pane_self(pane, frame) : (struct sides){0};
    const struct frame *own = frame_of(pane, frame);
    const struct box box = {
        .frame = own == &ROOT_FRAME ? &NO_FRAME : own,
        .total = frame->total.after,
        .self = self.after,
        .total_growth = frame->total.after - frame->total.before,
        .self_growth = self.after - self.before,
        .mostly_waits = pane_waiting(pane, frame) * 2 > frame->total.after,
        .waker = frame->is_waker || own->is_waker,
    };
    /* A frame that is merged from several can have changed more than any of them. */
    double change = is_differential ? graph_relative_change(&view->graph, &box) : 0;
    if (fabs(change) > 1)
        return palette_change_color(copysign(1, change), view->colors.colorblind);
    return coloring_of_box(&view->colors, &view->graph, &box);
}

/* The first frame's name, as many of the last as fit, and the number of those between. */
static void add_chain(struct buffer *out, const struct pane *pane, const struct tile *tile,
                      size_t room) {
    struct buffer tail = {0}, longer = {0};
    label_add_form(out, frame_of(pane, tile->first)->function, LABEL_SHORTEST);
    const struct merged *frame = tile->last;
    for (; frame != tile->first; frame = frame->parent) {
        buffer_set(&longer, SPAN(" > "));
        label_add_form(&longer, frame_of(pane, frame)->function, LABEL_SHORTEST);
        buffer_add(&longer, buffer_span(&tail));
        if (utf8_columns(buffer_span(out)) + utf8_columns(buffer_span(&longer)) +
                (frame->parent == tile->first ? 0 : sizeof "> (99999)") >
            room)
            break;
        buffer_set(&tail, buffer_span(&longer));
    }
    if (frame != tile->first) {
        out->size = utf8_head_columns(buffer_span(out), MAX(room, 8) - 7).size;
        buffer_printf(out, " > (%u)", frame->depth - tile->first->depth);
    }
    buffer_add(out, buffer_span(&tail));
    buffer_deinit(&tail);
    buffer_deinit(&longer);
}

/* A differential's figure is the change that gives the colour, for where there is none. */
static void add_label(struct buffer *out, const struct view *view, const struct pane *pane,
                      const struct merged *frame, size_t room) {
    const struct frame *own = frame_of(pane, frame);
    struct frame function = {.function = own->has_tier ? own->bare : own->function};
    label_fit(out, pane->kind >= PANE_CALLERS ? &function : own, room, utf8_head_columns);
    if (own == &ROOT_FRAME || utf8_columns(buffer_span(out)) + sizeof " 100.0%" > room)
        return;
    weight_t whole = view_whole(view).after;
    if (!view->value.is_differential) {
        buffer_printf(out, " %.1f%%", weight_percent(frame->total.after, whole));
        return;
    }
    struct sides sides =
        view->graph.options.diff_by == DIFF_BY_TOTAL ? frame->total : pane_self(pane, frame);
    weight_t growth = sides.after - sides.before;
    if (fabs(weight_percent(growth, whole)) >= 0.05)
        buffer_printf(out, " %+.1f%%",
                      weight_percent(view->graph.options.negate ? -growth : growth, whole));
}

/* Whether one of the tile's frames is lit. The callers of a zoom are no part of a search. */
static bool is_lit(const struct view *view, const struct pane *pane, const struct tile *tile) {
    for (const struct merged *frame = tile->last; view->is_lit && frame != tile->first->parent;
         frame = frame->parent)
        if (frame->depth >= pane->zoom->depth && search_has(frame, view->is_lit))
            return true;
    return false;
}

/* The edge tells the selection and the matches apart without colour. */
static void draw_tile(const struct view *view, const struct pane *pane, const struct tile *tile,
                      int y, bool is_selected) {
    struct buffer label = {0};
    int room = tile->right - tile->left - 1;
    bool lit = is_lit(view, pane, tile), is_chain = tile->first != tile->last;
    if (is_chain)
        add_chain(&label, pane, tile, (size_t)room);
    else
        add_label(&label, view, pane, tile->first, (size_t)room);
    enum { CHAIN_COLOR = 0xD0D0D0 };
    screen_set_look(is_selected ? LOOK_SELECTED
                    : lit       ? LOOK_LIT
                                : LOOK_COLORED,
                    is_chain ? CHAIN_COLOR : color_of(view, pane, tile->first));
    screen_put(y, tile->left, 1, span_of(is_selected ? ">" : lit ? "*" : "|"), 0);
    screen_put(y, tile->left + 1, room, buffer_span(&label), screen_has_colors() ? ' ' : '_');
    buffer_deinit(&label);
}

/* Returns whether it has rows that are out of sight. */
static bool draw_pane(struct browser *browser, size_t position, int y, int lines) {
    struct view *view = &browser->view;
    struct pane *pane = &view->panes[view->shown[position]];
    struct tiling *tiling = &browser->tilings[position];
    size_t *top = &browser->state.tops[pane->kind];
    tiling->columns = screen_columns();
    tiling->rows = (size_t)lines;
    tiling->y = y;
    tiling->grows_up = view->shown_count > 1 ? !position : browser->state.is_flame;
    tiling_fill(tiling, pane, pane == view->pane ? view->selected : NULL, top);
    screen_set_look(LOOK_PLAIN, 0);
    for (size_t i = 0; i < tiling->specks.count; i++) {
        const struct tile *speck = &tiling->specks.items[i];
        screen_put(tiling_line(tiling, *top, speck->row), speck->left, 1, SPAN("."), 0);
    }
    for (size_t i = 0; i <= tiling->tiles.count; i++) {
        /* The selection comes last, as a thin one lies over its neighbour. */
        size_t at = i < tiling->tiles.count ? i : tiling->selected;
        int line = at == SIZE_MAX ? -1 : tiling_line(tiling, *top, tiling->tiles.items[at].row);
        if (line >= 0)
            draw_tile(view, pane, &tiling->tiles.items[at], line, at == tiling->selected);
    }
    return *top || tiling->has_more;
}

static size_t count_lines(struct span text) {
    size_t count = 0;
    for (; text.size; count++)
        span_cut(&text, '\n');
    return count;
}

static void make_panel(struct browser *browser, uint32_t subject) {
    struct state *state = &browser->state;
    struct buffer *text = &browser->panel_text;
    bool is_listing = state->panel == PANEL_SOURCE || state->panel == PANEL_CODE;
    size_t hottest = 0, columns = (size_t)screen_columns();
    text->size = 0;
    if (state->panel == PANEL_KEYS)
        keys_add_help(text, columns);
    else if (state->panel == PANEL_FINDINGS)
        panels_add_findings(text, &browser->view, buffer_span(&browser->notes), columns);
    else if (subject == NO_ID || browser->view.value.is_differential)
        buffer_add_string(text, subject == NO_ID ? "Select a frame to see its lines"
                                                 : "A differential has no lines");
    else if (state->panel == PANEL_SOURCE)
        hottest = panels_add_source(text, &browser->view, subject);
    else
        hottest = panels_add_code(text, &browser->view, subject);
    if (is_listing && state->panel_top == SIZE_MAX)
        state->panel_top = hottest < browser->panel_rows ? 0 : hottest - browser->panel_rows / 2;
}

/* Returns the text from the heading on, and sets *SKIPPED to the lines that are above the screen.
 */
static struct span panel_text(struct browser *browser, size_t *skipped) {
    struct state *state = &browser->state;
    struct view *view = &browser->view;
    size_t rows = browser->panel_rows, count = view->rows.count, row = view_row(view, state);
    uint32_t subject = view_subject(view, state);
    if (state->panel != PANEL_TABLE) {
        bool follows = state->panel == PANEL_SOURCE || state->panel == PANEL_CODE;
        if (follows && browser->panel_text.size && subject != browser->panel_subject) {
            browser->panel_text.size = 0;
            state->panel_top = SIZE_MAX;
        }
        if (!browser->panel_text.size)
            make_panel(browser, browser->panel_subject = subject);
        count = count_lines(buffer_span(&browser->panel_text)) - 1;
    }
    state->panel_top = state->panel_top == SIZE_MAX ? 0 : state->panel_top;
    if (state->panel == PANEL_TABLE && row != SIZE_MAX)
        state->panel_top = MAX(MIN(state->panel_top, row) + rows, row + 1) - rows;
    *skipped = state->panel_top = MIN(state->panel_top, count - MIN(count, rows));
    if (state->panel == PANEL_TABLE) {
        *skipped = browser->panel_text.size = 0;
        panels_add_table(&browser->panel_text, view, state, state->panel_top, rows,
                         (size_t)screen_columns());
    }
    return buffer_span(&browser->panel_text);
}

static void draw_panel(struct browser *browser) {
    size_t skipped, row = view_row(&browser->view, &browser->state);
    struct span text = panel_text(browser, &skipped);
    screen_set_look(LOOK_BAR, 0);
    screen_put(browser->panel_y, 0, screen_columns(), span_cut(&text, '\n'), ' ');
    while (skipped--)
        span_cut(&text, '\n');
    for (size_t i = 0; i < browser->panel_rows; i++) {
        bool is_chosen = browser->state.panel == PANEL_TABLE && browser->state.panel_top + i == row;
        int y = browser->panel_y + 1 + (int)i;
        screen_set_look(is_chosen ? LOOK_SELECTED : LOOK_PLAIN, 0);
        screen_put(y, 0, screen_columns(), span_cut(&text, '\n'), ' ');
        screen_put(y, 0, is_chosen, SPAN(">"), 0);
    }
}

/* Returns how many lines it took. */
static int draw_legend(const struct view *view, int y) {
    struct legend_entry entries[MOST_LEGEND_ENTRIES];
    size_t count = screen_has_colors() ? legend_of(&view->colors, &view->graph, entries) : 0;
    int x = 0, lines = count > 0;
    for (size_t i = 0; i < count; i++) {
        int columns = MIN((int)utf8_columns(entries[i].label) + 2, screen_columns() / 3);
        if (x + columns > screen_columns()) {
            x = 0;
            lines++;
        }
        screen_set_look(LOOK_COLORED, entries[i].color);
        screen_put(y + lines - 1, x, 1, SPAN(" "), 0);
        screen_put(y + lines - 1, x + 1, columns - 1, entries[i].label, ' ');
        x += columns + 1;
    }
    return lines;
}

static void put_right(int y, struct span text) {
    screen_put(y, screen_columns() - (int)text.size, (int)text.size, text, 0);
}

/* Returns the first line below the headings. */
static int draw_headings(const struct browser *browser, struct buffer *line) {
    struct buffer title = {0};
    words_add_title(&title, &browser->view);
    buffer_add(line, buffer_span(&browser->status));
    buffer_add(line, buffer_span(&title));
    buffer_deinit(&title);
    put_line(0, LOOK_BAR, line);
    put_right(0, SPAN(" ? keys  q quit"));
    words_add_notes(line, &browser->view, &browser->state);
    words_add_differential(line, &browser->view, &browser->state);
    int y = 1 + (line->size > 0);
    put_line(1, LOOK_PLAIN, line);
    return y + (screen_lines() >= 2 * FEWEST_LINES ? draw_legend(&browser->view, y) : 0);
}

/* A long search gives way to what it matched, and keeps its end in sight. */
static void add_search(struct buffer *line, const struct browser *browser) {
    const struct state *state = &browser->state;
    struct buffer result = {0};
    struct span text = buffer_span(&state->search);
    words_add_search(&result, &browser->view, state);
    size_t columns = (size_t)screen_columns();
    size_t room = MAX(columns - MIN(columns, result.size + 4), columns / 4);
    for (size_t size = utf8_columns(text); size > room; size = utf8_columns(text))
        text = span_skip(text, utf8_head(text, (size - room + 1) / 2).size);
    if (!state->finding && (text.size || state->is_typing))
        buffer_printf(line, "/%.*s%s  ", SPAN_ARGS(text), state->is_typing ? "_" : "");
    buffer_add(line, buffer_span(&result));
    buffer_deinit(&result);
}

static void draw_footer(const struct browser *browser, int y, struct buffer *line) {
    const struct state *state = &browser->state;
    words_add_name(line, &browser->view, state);
    put_line(y, LOOK_BAR, line);
    words_add_numbers(line, &browser->view, state);
    put_line(y + 1, LOOK_PLAIN, line);
    if (state->message.size)
        buffer_add(line, buffer_span(&state->message));
    else
        add_search(line, browser);
    put_line(y + 2, LOOK_BOLD, line);
}

static void draw_parts(struct browser *browser, struct buffer *line) {
    enum panel panel = browser->state.panel;
    int y = draw_headings(browser, line), footer = screen_lines() - FOOTER_LINES;
    int fifths = panel == PANEL_KEYS ? 5 : panel == PANEL_TABLE ? 2 : panel ? 3 : 0;
    int panel_lines = (footer - y) * fifths / 5;
    int lines = footer - y - panel_lines, panes = (int)browser->view.shown_count;
    bool has_more = false;
    for (int i = 0; i < panes && lines >= panes; i++)
        has_more |= draw_pane(browser, (size_t)i, y + i * (lines / 2),
                              i ? lines - lines / 2 : lines / panes);
    browser->panel_y = footer - panel_lines;
    browser->panel_rows = (size_t)MAX(panel_lines - 1, 0);
    if (panel)
        draw_panel(browser);
    draw_footer(browser, footer, line);
    screen_set_look(LOOK_PLAIN, 0);
    if (has_more && utf8_columns(buffer_span(&browser->state.message)) == 0 &&
        !browser->view.is_lit && !browser->state.is_typing)
        put_right(footer + 2, SPAN("more rows: arrows, PgUp, PgDn "));
}

void draw_browser(struct browser *browser) {
    struct buffer line = {0};
    screen_erase();
    for (size_t i = 0; i < ARRAY_SIZE(browser->tilings); i++) {
        browser->tilings[i].tiles.count = 0;
        browser->tilings[i].selected = SIZE_MAX;
    }
    if (screen_lines() >= FEWEST_LINES && screen_columns() >= FEWEST_COLUMNS) {
        draw_parts(browser, &line);
    } else {
        buffer_add_string(&line, "Too small; q quits");
        put_line(0, LOOK_PLAIN, &line);
    }
    screen_show();
    buffer_deinit(&line);
}
