#include "flame/browse/words.h"

#include "flame/color/legend.h"
#include "flame/model/label.h"
#include "flame/model/values.h"

void words_add_title(struct buffer *out, const struct view *view) {
    const struct profile *profile = &view->graph.profile;
    const struct measure *measure = profile_measure(&view->value, MAIN_COLUMN);
    bool has_several = graph_has_several_values(&view->graph);
    if (view->options->title)
        buffer_printf(out, "%s: ", view->options->title);
    if (measure->event || has_several) {
        values_add_name(out, profile, view->column);
        buffer_add_string(out, ": ");
    }
    if (!out->size)
        buffer_add_string(out, "Total: ");
    if (profile->is_differential) {
        view_add_amount(out, view, view_whole(view).before);
        buffer_add_string(out, " -> ");
    }
    view_add_amount(out, view, view_whole(view).after);
    moment_describe(&measure->moment, out);
    if (has_several)
        buffer_printf(out, "  (value %zu of %zu; e for the next)", view->column + 1,
                      profile->columns.count);
}

static void add_short_name(struct buffer *out, struct span name) {
    label_add_form(out, name, LABEL_SHORT);
}

void words_add_notes(struct buffer *out, const struct view *view, const struct state *state) {
    const struct pane *graph = &view->panes[PANE_GRAPH];
    if (view->shown[0] == PANE_CALLERS) {
        buffer_add_string(out, view->shown_count > 1 ? "Callers and callees of " : "Callers of ");
        add_short_name(out, buffer_span(&state->place.center));
        buffer_add_string(out, ". ");
    } else if (view->shown[0] == PANE_REVERSED) {
        buffer_add_string(out, graph->zoom->parent ? "Reversed, within " : "Reversed");
        if (graph->zoom->parent)
            add_short_name(
                out, profile_frame(&view->value, pane_node(graph, graph->zoom)->frame)->function);
        buffer_add_string(out, ". ");
    }
    if (state->colors_by_package && !view->colors.by_package && !view->value.is_differential)
        buffer_add_string(out, "No frame names its package. ");
    struct span hidden = buffer_span(&state->place.hidden);
    buffer_add_string(out, hidden.size ? "Hidden: " : "");
    while (hidden.size) {
        add_short_name(out, span_cut(&hidden, '\n'));
        buffer_add_string(out, hidden.size ? ", " : ". ");
    }
    if (view->value.is_differential) {
        buffer_printf(out, "Colour: %s change. Width: %s. ",
                      graph_diff_by_name((size_t)state->diff_by),
                      graph_diff_width_name((size_t)state->diff_width));
        legend_add_vanished(out, &view->graph);
    }
}

void words_add_name(struct buffer *out, const struct view *view, const struct state *state) {
    uint32_t id = view_subject(view, state);
    if (id == NO_ID) {
        buffer_add(out, ROOT_FRAME.name);
        return;
    }
    const struct frame *frame = profile_frame(&view->graph.profile, id);
    bool is_function = view_row(view, state) != SIZE_MAX || view->pane->kind >= PANE_CALLERS;
    buffer_add(out, is_function ? frame->untiered : frame->name);
    if (frame->hides_library)
        buffer_printf(out, "  in %.*s", SPAN_ARGS(frame->library));
    buffer_add_string(out, frame->is_inlined && !is_function ? "  inlined"
                           : frame->space == SPACE_KERNEL    ? "  kernel"
                           : frame->space == SPACE_JIT       ? "  JIT"
                                                             : "");
}

static void add_share(struct buffer *out, const struct view *view, const char *label, weight_t part,
                      weight_t whole) {
    buffer_add_string(out, label);
    view_add_amount(out, view, part);
    buffer_printf(out, " (%.2f%%)", weight_percent(part, whole));
}

/* --negate says that the sides were swapped. */
static void add_sides(struct buffer *out, const struct view *view, const char *label,
                      struct sides sides, struct sides whole) {
    if (!view->value.is_differential) {
        add_share(out, view, label, sides.after, whole.after);
        return;
    }
    bool negate = view->graph.options.negate;
    add_share(out, view, label, negate ? sides.after : sides.before,
              negate ? whole.after : whole.before);
    add_share(out, view, " -> ", negate ? sides.before : sides.after,
              negate ? whole.before : whole.after);
}

void words_add_numbers(struct buffer *out, const struct view *view, const struct state *state) {
    const struct pane *pane = view->pane;
    const struct merged *frame = view->selected;
    size_t row = view_row(view, state);
    if (row != SIZE_MAX) {
        add_sides(out, view, "Total ", view->rows.items[row].total, view->rows.whole);
        add_sides(out, view, "  Self ", view->rows.items[row].self, view->rows.whole);
        return;
    }
    add_sides(out, view, "Total ", frame->total, view_whole(view));
    if (pane->kind != PANE_CALLERS || !frame->parent)
        add_sides(out, view, "  Self ", pane_self(pane, frame), view_whole(view));
    if (pane->zoom->parent && frame->depth >= pane->zoom->depth)
        buffer_printf(out, "  %.2f%% of zoom", weight_percent(frame->width, pane->zoom->width));
    if (view->nodes.waits.after)
        buffer_printf(out, "  %.2f%% waiting",
                      weight_percent(pane_waiting(pane, frame), frame->total.after));
}

void words_add_search(struct buffer *out, const struct view *view, const struct state *state) {
    const struct pane *pane = view->pane;
    if (state->finding && state->finding <= view->explanation.findings.count) {
        buffer_printf(out, "Finding %zu: ", state->finding);
        buffer_add(out, buffer_span(&view->explanation.findings.items[state->finding - 1].text));
        return;
    }
    if (view->search_error) {
        buffer_add_string(out, view->search_error->message);
    } else if (view->is_lit) {
        const char *scope = pane->zoom->parent           ? "zoom"
                            : pane->kind == PANE_CALLERS ? "callers"
                            : pane->kind == PANE_CALLEES ? "callees"
                            : pane->kind == PANE_REVERSED && view->panes[PANE_GRAPH].zoom->parent
                                ? "zoom"
                                : NULL;
        add_sides(out, view, "Matched ", view->lit, scope ? pane->zoom->total : view_whole(view));
        buffer_printf(out, " of %s, as %s%s", scope ? scope : "all",
                      view->is_pattern ? "a pattern" : "text",
                      state->ignores_case ? " in any case" : "");
    }
}
