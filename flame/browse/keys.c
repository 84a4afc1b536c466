#include "flame/browse/keys.h"

#include "flame/browse/moves.h"
#include "flame/browse/save.h"
#include "flame/model/values.h"
#include "lib/base/utf8.h"

enum { CONTROL_F = 'F' - '@', CONTROL_U = 'U' - '@', LONGEST_SEARCH = 1 << 16, WHEEL_ROWS = 3 };

static enum staleness tell(struct browser *browser, const char *text) {
    buffer_add_string(&browser->state.message, text);
    return STALE_NOTHING;
}

/* The function that keys act on. It is empty for the root, and the reader is then told so. */
static struct span subject_of(struct browser *browser) {
    uint32_t frame = view_subject(&browser->view, &browser->state);
    if (frame != NO_ID)
        return profile_frame(&browser->view.graph.profile, frame)->untiered;
    tell(browser, "Select a function first");
    return SPAN("");
}

static enum staleness change_search(struct state *state) {
    state->match = state->finding = 0;
    return STALE_LIGHT;
}

static enum staleness find_subject(struct browser *browser, int key) {
    (void)key;
    struct span name = subject_of(browser);
    if (!name.size)
        return STALE_NOTHING;
    browser->state.search.size = 0;
    search_add_exact(&browser->state.search, name);
    return change_search(&browser->state);
}

static enum staleness zoom(struct browser *browser, int key) {
    struct state *state = &browser->state;
    const struct view *view = &browser->view;
    if (view_row(view, state) != SIZE_MAX)
        return find_subject(browser, key);
    if (view->selected == view->pane->zoom)
        return STALE_NOTHING;
    state_remember(state);
    pane_set_path(view->pane, view->selected, &state->place.zooms[view->pane->kind]);
    state->match = 0;
    return STALE_SUMS;
}

/* Esc undoes what came last, as far as that can be told. */
static enum staleness go_back(struct browser *browser, int key) {
    (void)key;
    struct state *state = &browser->state;
    if (state->panel != PANEL_KEYS && state->finding)
        return change_search(state);
    if (state->panel != PANEL_KEYS && state->history.count) {
        bool unhides = !span_equal(buffer_span(&state->place.hidden),
                                   buffer_span(&VECTOR_LAST(state->history).hidden));
        state_go_back(state);
        state->match = 0;
        return unhides ? STALE_NODES : STALE_PANES;
    }
    if (state->panel) {
        state->panel = PANEL_NONE;
        return STALE_SUMS;
    }
    state->search.size = 0;
    return change_search(state);
}

static enum staleness go_home(struct browser *browser, int key) {
    (void)key;
    struct place *place = &browser->state.place;
    bool unhides = place->hidden.size;
    state_remember(&browser->state);
    place_clear(place);
    place->hidden.size = browser->state.match = 0;
    return unhides ? STALE_NODES : STALE_PANES;
}

/* If that is shown already, the graph comes back as it was. */
static enum staleness show_neighbours(struct browser *browser, int key) {
    struct state *state = &browser->state;
    struct place *place = &state->place;
    struct span name = subject_of(browser);
    if (!name.size)
        return STALE_NOTHING;
    bool is_shown =
        span_equal(name, buffer_span(&place->center)) && place->is_sandwich == (key == 'b');
    state_remember(state);
    buffer_set(&place->center, is_shown ? SPAN("") : name);
    place->is_sandwich = key == 'b';
    place->pane = key == 'b' ? PANE_CALLEES : PANE_CALLERS;
    place->zooms[PANE_CALLERS].size = place->zooms[PANE_CALLEES].size = place->selection.size = 0;
    state->row.size = state->match = state->panel_top = 0;
    return STALE_PANES;
}

static enum staleness hide(struct browser *browser, int key) {
    (void)key;
    struct span name = subject_of(browser);
    if (!name.size)
        return STALE_NOTHING;
    state_remember(&browser->state);
    buffer_add(&browser->state.place.hidden, name);
    buffer_add_char(&browser->state.place.hidden, '\n');
    browser->state.match = 0;
    return STALE_NODES;
}

static enum staleness reverse(struct browser *browser, int key) {
    (void)key;
    struct place *place = &browser->state.place;
    state_remember(&browser->state);
    place->is_reversed = !place->is_reversed;
    place->center.size = browser->state.match = 0;
    return STALE_PANES;
}

static enum staleness copy_name(struct browser *browser, int key) {
    (void)key;
    struct span name = subject_of(browser);
    if (!name.size)
        return STALE_NOTHING;
    screen_copy(name);
    return tell(browser, "Sent the name to the terminal's clipboard");
}

static enum staleness start_search(struct browser *browser, int key) {
    (void)key;
    browser->state.is_typing = true;
    browser->state.search.size = 0;
    return change_search(&browser->state);
}

static enum staleness step_through_matches(struct browser *browser, int key) {
    struct state *state = &browser->state;
    struct view *view = &browser->view;
    if (!view->is_lit)
        return tell(browser, "Press / to search");
    size_t wanted = key == 'n'         ? state->match % MOST_MATCHES + 1
                    : state->match > 1 ? state->match - 1
                                       : MOST_MATCHES;
    state->match = wanted;
    struct merged *match = search_find_match(view->pane, view->is_lit, &state->match);
    if (key == 'n' && match && state->match < wanted) {
        state->match = 1;
        match = search_find_match(view->pane, view->is_lit, &state->match);
    }
    if (match)
        moves_select(browser, view->pane, match);
    return STALE_NOTHING;
}

static enum staleness switch_setting(struct browser *browser, int key) {
    struct state *state = &browser->state;
    state->ignores_case ^= key == 'a';
    state->is_flame ^= key == 'i';
    state->sorts_by_total ^= key == 's';
    return key == 'a' ? change_search(state) : key == 's' ? STALE_PANES : STALE_NOTHING;
}

static enum staleness switch_colors(struct browser *browser, int key) {
    (void)key;
    if (browser->view.value.is_differential)
        return tell(browser, "A differential is coloured by change");
    browser->state.colors_by_package = !browser->state.colors_by_package;
    return STALE_SUMS;
}

static enum staleness switch_difference(struct browser *browser, int key) {
    struct state *state = &browser->state;
    if (!browser->view.value.is_differential)
        return tell(browser, "That key is for a differential");
    if (key == 'd')
        state->diff_by = state->diff_by == DIFF_BY_SELF ? DIFF_BY_TOTAL : DIFF_BY_SELF;
    else
        state->diff_width = (state->diff_width + 1) % (DIFF_WIDTH_BOTH + 1);
    return key == 'd' ? STALE_WEIGHTS : STALE_PANES;
}

/* A value that is zero everywhere is passed over. */
static enum staleness switch_value(struct browser *browser, int key) {
    const struct profile *profile = &browser->view.graph.profile;
    size_t count = profile->columns.count, column = browser->view.column;
    if (!graph_has_several_values(&browser->view.graph))
        return tell(browser, "There is one value; --event all loads any others");
    do
        column = (column + (key == 'e' ? 1 : count - 1)) % count;
    while (column != browser->view.column && !profile_total(profile, column));
    browser->state.value.size = browser->state.match = browser->state.finding = 0;
    values_add_name(&browser->state.value, profile, column);
    return STALE_WEIGHTS;
}

static enum staleness switch_panel(struct browser *browser, int key) {
    struct state *state = &browser->state;
    enum panel panel = key == 't'   ? PANEL_TABLE
                       : key == '!' ? PANEL_FINDINGS
                       : key == 'o' ? PANEL_SOURCE
                       : key == 'O' ? PANEL_CODE
                                    : PANEL_KEYS;
    state->panel = state->panel == panel ? PANEL_NONE : panel;
    state->panel_top = SIZE_MAX;
    if (state->panel != PANEL_SOURCE && state->panel != PANEL_CODE && state->panel != PANEL_TABLE)
        state->row.size = 0;
    return STALE_SUMS;
}

static enum staleness choose_finding(struct browser *browser, int key) {
    const finding_list *findings = view_findings(&browser->view);
    size_t number = (size_t)(key - '0');
    if (!findings || number > findings->count)
        return tell(browser, "There is no such finding; ! lists them");
    browser->state.finding = browser->state.finding == number ? 0 : number;
    browser->state.match = 0;
    return STALE_LIGHT;
}

static enum staleness move(struct browser *browser, int key) {
    int step = key == PRESS_UP || key == PRESS_LEFT || key == PRESS_PAGE_UP || key == 'k' ? -1 : 1;
    bool is_page = key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN;
    enum panel panel = browser->state.panel;
    if (key == PRESS_LEFT || key == PRESS_RIGHT)
        moves_sideways(browser, step);
    else if (panel == PANEL_KEYS || (panel && key != PRESS_UP && key != PRESS_DOWN))
        moves_in_panel(browser, step, is_page ? browser->panel_rows : 1);
    else if (key == 'j' || key == 'k')
        return tell(browser, "Press t for the table");
    else
        moves_vertically(browser, step, is_page ? browser->tilings[0].rows : 1);
    return STALE_NOTHING;
}

static enum staleness save(struct browser *browser, int key) {
    (void)key;
    save_view(&browser->view, &browser->state, &browser->state.message);
    return STALE_NOTHING;
}

static enum staleness switch_live(struct browser *browser, int key) {
    if (!browser->is_live)
        return tell(browser, "That key is for input that is still arriving");
    browser->state.is_paused = key == ' ' && !browser->state.is_paused;
    browser->state.shows_recent ^= key == 'L';
    return STALE_NOTHING;
}

static enum staleness quit(struct browser *browser, int key) {
    (void)key;
    browser->is_done = true;
    return STALE_NOTHING;
}

static const struct key_use {
    const char *label;
    const char *help;
    enum staleness (*run)(struct browser *browser, int key);
    int keys[10]; /* The rest are zeros. */
} bindings[] = {
    {"Arrows", "Move the selection", move, {PRESS_UP, PRESS_DOWN, PRESS_LEFT, PRESS_RIGHT}},
    {"PgUp PgDn", "Move by a screen", move, {PRESS_PAGE_UP, PRESS_PAGE_DOWN}},
    {"Enter", "Zoom, or find a row", zoom, {PRESS_ENTER}},
    {"Esc", "Go back", go_back, {PRESS_ESCAPE}},
    {"0", "Show the whole profile", go_home, {'0'}},
    {"/ Ctrl-F", "Search", start_search, {'/', CONTROL_F}},
    {"n N", "Next match; previous", step_through_matches, {'n', 'N'}},
    {"a", "Ignore case", switch_setting, {'a'}},
    {"f", "Find the function everywhere", find_subject, {'f'}},
    {"c", "Its callers", show_neighbours, {'c'}},
    {"b", "Its callers and callees", show_neighbours, {'b'}},
    {"h", "Hide it", hide, {'h'}},
    {"y", "Copy its name", copy_name, {'y'}},
    {"o O", "Its lines; its instructions", switch_panel, {'o', 'O'}},
    {"t", "Table of functions", switch_panel, {'t'}},
    {"j k", "Move through it", move, {'j', 'k'}},
    {"!", "List the findings", switch_panel, {'!'}},
    {"1-9",
     "Light the frames of one",
     choose_finding,
     {'1', '2', '3', '4', '5', '6', '7', '8', '9'}},
    {"R", "Reverse: merge from leaves", reverse, {'R'}},
    {"i", "Flip: icicle or flame", switch_setting, {'i'}},
    {"s", "Sort by name or weight", switch_setting, {'s'}},
    {"p", "Colour by package", switch_colors, {'p'}},
    {"e E", "Next value; previous", switch_value, {'e', 'E'}},
    {"d w", "Differential: colour; width", switch_difference, {'d', 'w'}},
    {"Space", "Live: pause", switch_live, {' '}},
    {"L", "Live: only the last seconds", switch_live, {'L'}},
    {"S", "Save the view as an SVG", save, {'S'}},
    {"?", "List the keys", switch_panel, {'?'}},
    {"q", "Quit", quit, {'q'}},
};

void keys_add_help(struct buffer *out, size_t columns) {
    enum { ENTRY_COLUMNS = 40 };
    size_t count = ARRAY_SIZE(bindings),
           rows = columns < (size_t)2 * ENTRY_COLUMNS ? count : (count + 1) / 2;
    buffer_add_string(out, "Keys\n");
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = row; i < count; i += rows)
            buffer_printf(out, " %-9s  %-28s", bindings[i].label, bindings[i].help);
        buffer_add_char(out, '\n');
    }
    buffer_add_string(out,
                      "\n A click selects, a second one zooms, and the right button goes back.\n"
                      " A grey row is a chain of frames; zoom to it to open it.\n");
}

static enum staleness type(struct state *state, int key) {
    struct buffer *text = &state->search;
    if (key == PRESS_BACKSPACE) {
        while (text->size && (text->data[--text->size] & 0xC0) == 0x80)
            continue;
    } else if (key == PRESS_ESCAPE || key == CONTROL_U) {
        state->is_typing = key == CONTROL_U;
        text->size = 0;
    } else if (key >= ' ' && text->size < LONGEST_SEARCH) {
        utf8_add(text, (uint32_t)key);
    }
    return change_search(state);
}

static enum staleness turn_wheel(struct browser *browser, struct press press) {
    int step = press.key == PRESS_WHEEL_UP ? -1 : 1;
    if (browser->state.panel && press.y >= browser->panel_y)
        moves_in_panel(browser, step, WHEEL_ROWS);
    else
        moves_vertically(browser, step, WHEEL_ROWS);
    return STALE_NOTHING;
}

enum staleness keys_handle(struct browser *browser, struct press press) {
    struct state *state = &browser->state;
    if (press.key == PRESS_RESIZE || press.key == PRESS_HANG_UP || !press.key) {
        browser->is_done = press.key == PRESS_HANG_UP;
        return press.key ? STALE_SUMS : STALE_NOTHING;
    }
    state->message.size = 0;
    if (state->is_typing && press.key < PRESS_UP && press.key != PRESS_ENTER)
        return type(state, press.key);
    bool was_typing = state->is_typing;
    state->is_typing = false;
    if (was_typing && press.key == PRESS_ENTER)
        return STALE_NOTHING;
    if (press.key == PRESS_WHEEL_UP || press.key == PRESS_WHEEL_DOWN)
        return turn_wheel(browser, press);
    if (press.key == PRESS_CLICK)
        return moves_click(browser, press.x, press.y) ? zoom(browser, 0) : STALE_NOTHING;
    for (size_t i = 0; i < ARRAY_SIZE(bindings); i++)
        for (const int *key = bindings[i].keys; *key; key++)
            if (*key == press.key)
                return bindings[i].run(browser, press.key);
    return tell(browser, "Press ? for the keys");
}
