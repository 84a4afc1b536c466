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
    struct sides whole = view_whole(view);
    bool is_swapped = profile->is_differential && view->graph.options.negate;
    if (profile->is_differential) {
        view_add_amount(out, view, is_swapped ? whole.after : whole.before);
        buffer_add_string(out, " -> ");
    }
    view_add_amount(out, view, is_swapped ? whole.before : whole.after);
    moment_describe(&measure->moment, out);
    if (has_several)
        buffer_printf(out, "  (value %zu of %zu; e for the next)", view->column + 1,
                      profile->columns.count);
}

static void add_short_name(struct buffer *out, struct span name) {
    label_add_form(out, name, LABEL_SHORT);
}

static void add_ending(struct buffer *out, struct span path) {
    buffer_add_string(out, "Only stacks that end in ");
    while (path.size) {
        span_cut(&path, '\n');
        add_short_name(out, span_cut(&path, '\n'));
        buffer_add_string(out, path.size ? " < " : ". ");
    }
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
    if (view->has_ending)
        add_ending(out, buffer_span(&state->place.zooms[PANE_REVERSED]));
    if (state->colors_by_package && !view->colors.by_package && !view->value.is_differential)
        buffer_add_string(out, "No frame names its package. ");
    struct span hidden = buffer_span(&state->place.hidden);
    buffer_add_string(out, hidden.size ? "Hidden: " : "");
    while (hidden.size) {
        add_short_name(out, span_cut(&hidden, '\n'));
        buffer_add_string(out, hidden.size ? ", " : ". ");
    }
}

/* Hiding merges stacks, so that fewer may have vanished. */
void words_add_differential(struct buffer *out, const struct view *view,
                            const struct state *state) {
    if (!view->value.is_differential)
        return;
    buffer_printf(out, "Colour: %s. Width: %s. ", graph_diff_by_name((size_t)state->diff_by),
                  graph_diff_width_name((size_t)state->diff_width));
    if (!state->place.hidden.size && !view_is_zoomed(view))
        legend_add_vanished(out, &view->graph);
}

/* Leaves COMMON with the facts that FRAME has too. */
static void keep_common(struct frame *common, const struct frame *frame) {
    common->hides_library &= span_equal(common->library, frame->library);
    common->is_inlined &= frame->is_inlined;
    common->space = common->space == frame->space ? common->space : SPACE_UNKNOWN;
}

void words_add_name(struct buffer *out, const struct view *view, const struct state *state) {
    const struct nodes *nodes = &view->nodes;
    const struct merged *selected = view->selected;
    uint32_t id = view_subject(view, state);
    if (id == NO_ID) {
        buffer_add(out, ROOT_FRAME.name);
        return;
    }
    size_t row = view_row(view, state);
    struct frame common = *profile_frame(nodes->profile, id);
    for (uint32_t i = 0; row == SIZE_MAX && i < selected->strand_count; i++)
        keep_common(&common, profile_frame(nodes->profile,
                                           nodes->list.items[selected->strands[i].node].frame));
    for (uint32_t other = 0; row != SIZE_MAX && other < nodes->frame_count; other++)
        if (nodes->functions.name_ids[other] == nodes->functions.name_ids[id])
            keep_common(&common, profile_frame(nodes->profile, other));
    if (row != SIZE_MAX &&
        nodes_function(nodes, view->rows.items[row].function)->space == IN_KERNEL)
        common.space = SPACE_KERNEL;
    bool is_function = row != SIZE_MAX || view->pane->kind >= PANE_CALLERS;
    buffer_add(out, is_function ? common.untiered : common.name);
    if (common.hides_library)
        buffer_printf(out, "  in %.*s", SPAN_ARGS(common.library));
    buffer_add_string(out, common.is_inlined              ? "  inlined"
                           : common.space == SPACE_KERNEL ? "  kernel"
                           : common.space == SPACE_JIT    ? "  JIT"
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
        const char *scope = view_is_zoomed(view)         ? "zoom"
                            : pane->kind == PANE_CALLERS ? "callers"
                            : pane->kind == PANE_CALLEES ? "callees"
                                                         : NULL;
        add_sides(out, view, "Matched ", view->lit, scope ? pane->zoom->total : view_whole(view));
        buffer_printf(out, " of %s, as %s%s", scope ? scope : "all",
                      view->is_pattern ? "a pattern" : "text",
                      state->ignores_case ? " in any case" : "");
    }
}
