#include "flame/browse/state.h"

#include <stdlib.h>

static void for_each_text(struct place *place, void (*visit)(struct buffer *)) {
    for (size_t i = 0; i < PANE_KINDS; i++)
        visit(&place->zooms[i]);
    visit(&place->selection);
    visit(&place->center);
    visit(&place->hidden);
}

static void unshare(struct buffer *text) {
    struct span shared = buffer_span(text);
    *text = (struct buffer){0};
    buffer_add(text, shared);
}

void state_deinit(struct state *state) {
    while (state_go_back(state))
        continue;
    for_each_text(&state->place, buffer_deinit);
    free(state->history.items);
    buffer_deinit(&state->search);
    buffer_deinit(&state->value);
    buffer_deinit(&state->row);
    buffer_deinit(&state->message);
}

void state_remember(struct state *state) {
    *VECTOR_PUSH(state->history) = state->place;
    for_each_text(&state->place, unshare);
}

bool state_go_back(struct state *state) {
    if (!state->history.count)
        return false;
    for_each_text(&state->place, buffer_deinit);
    state->place = state->history.items[--state->history.count];
    return true;
}

void place_clear(struct place *place) {
    for (size_t i = 0; i < PANE_KINDS; i++)
        place->zooms[i].size = 0;
    place->selection.size = place->center.size = 0;
    place->is_sandwich = false;
}
