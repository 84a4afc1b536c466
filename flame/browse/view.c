#include "flame/browse/view.h"

#include <stdlib.h>

#include "flame/model/amount.h"
#include "flame/model/values.h"

void view_init(struct view *view, struct profile *profile, const struct browse_options *options) {
    *view = (struct view){
        .options = options,
        .colors = *options->colors,
        .sources = {.folders = options->source_folders, .inputs = options->inputs},
    };
    graph_init(&view->graph, options->graph);
    view->graph.profile = *profile;
    *profile = (struct profile){0};
    nodes_init(&view->nodes, &view->graph.profile);
}

static void forget_findings(struct view *view) {
    explanation_deinit(&view->explanation);
    view->explanation = (struct explanation){0};
}

void view_deinit(struct view *view) {
    for (size_t i = 0; i < PANE_KINDS; i++)
        pane_deinit(&view->panes[i]);
    free(view->matches);
    free(view->is_lit);
    error_destroy(view->search_error);
    free(view->rows.items);
    forget_findings(view);
    libraries_deinit(&view->colors.libraries);
    libraries_deinit(&view->colors.packages);
    sites_deinit(&view->sites);
    sources_deinit(&view->sources);
    nodes_deinit(&view->nodes);
    graph_deinit(&view->graph);
}

static void choose_value(struct view *view, const struct state *state) {
    const struct profile *profile = &view->graph.profile;
    struct buffer name = {0};
    view->column = MAIN_COLUMN;
    for (size_t i = 1; i < profile->columns.count && !profile->is_differential; i++) {
        name.size = 0;
        values_add_name(&name, profile, i);
        view->column =
            span_equal(buffer_span(&name), buffer_span(&state->value)) ? i : view->column;
    }
    buffer_deinit(&name);
    view->value = *profile;
    view->value.columns.items += view->column;
    view->value.columns.count = profile->is_differential ? SIDES : 1;
    nodes_weigh(&view->nodes, &view->value, NULL);
    view->has_ending = false;
}

/* The graph has the scale of a differential's colours. With no weight it fails, and needs none. */
static void measure_changes(struct view *view, const struct state *state) {
    struct graph *graph = &view->graph;
    struct profile profile = graph->profile;
    graph->profile = (struct profile){0};
    graph_deinit(graph);
    graph_init(graph, view->options->graph);
    graph->profile = profile;
    graph->options.reverse = false;
    graph->options.diff_by = state->diff_by;
    graph->options.diff_width = DIFF_WIDTH_BOTH;
    error_destroy(graph_build(graph));
}

/* Libraries and packages keep their colours from one value to the next. */
static void choose_colors(struct view *view, const struct state *state) {
    struct color_options *colors = &view->colors;
    colors->palette = view->options->colors->palette;
    if (palette_second_use(colors->palette) == SECOND_FOR_WAITS && !view->nodes.waits.after)
        colors->palette = palette_find("hot");
    if (palette_is_by_library(colors->palette) && !names_count(&colors->libraries.known))
        libraries_init(&colors->libraries, &view->graph.profile, false);
    if (state->colors_by_package && !names_count(&colors->packages.known) &&
        !view->value.is_differential)
        libraries_init(&colors->packages, &view->graph.profile, true);
    colors->by_package = state->colors_by_package && colors->packages.count;
}

static struct pane *show_pane(struct view *view, const struct state *state, enum pane_kind kind) {
    view->panes[kind] = (struct pane){
        .nodes = &view->nodes,
        .kind = kind,
        .width =
            view->value.is_differential ? (enum diff_width)state->diff_width : DIFF_WIDTH_AFTER,
        .sorts_by_total = state->sorts_by_total,
    };
    view->shown[view->shown_count++] = kind;
    return &view->panes[kind];
}

static struct merged *follow(struct pane *pane, const struct place *place,
                             const struct buffer *path) {
    return pane_follow(pane, buffer_span(path), buffer_span(&place->hidden));
}

static void forget_panes(struct view *view) {
    for (size_t i = 0; i < PANE_KINDS; i++)
        pane_deinit(&view->panes[i]);
    view->shown_count = 0;
}

static void keep_ending(struct view *view, const struct place *place) {
    bool *is_kept = pane_find_endings(&view->nodes, buffer_span(&place->zooms[PANE_REVERSED]),
                                      buffer_span(&place->hidden));
    nodes_weigh(&view->nodes, &view->value, is_kept);
    view->has_ending = true;
    free(is_kept);
}

/* Without the function in the center, as after it is hidden, the graph is shown. */
static void make_panes(struct view *view, const struct state *state) {
    const struct place *place = &state->place;
    struct span center = buffer_span(&place->center);
    forget_panes(view);
    if (view->has_ending)
        nodes_weigh(&view->nodes, &view->value, NULL);
    view->has_ending = false;
    if (center.size && pane_start_at(show_pane(view, state, PANE_CALLERS), center) &&
        (!place->is_sandwich || pane_start_at(show_pane(view, state, PANE_CALLEES), center)))
        return;
    forget_panes(view);
    if (!place->is_reversed && place->zooms[PANE_REVERSED].size)
        keep_ending(view, place);
    struct pane *graph = show_pane(view, state, PANE_GRAPH);
    pane_start(graph);
    if (!place->is_reversed)
        return;
    view->shown_count = 0;
    graph->zoom = follow(graph, place, &place->zooms[PANE_GRAPH]);
    pane_start_reversed(show_pane(view, state, PANE_REVERSED), graph->zoom);
}

static void search(struct view *view, const struct state *state) {
    free(view->matches);
    error_destroy(view->search_error);
    view->matches = NULL;
    view->search_error = NULL;
    if (!span_trim(buffer_span(&state->search)).size)
        return;
    view->matches = xcalloc(names_count(&view->nodes.keys), sizeof *view->matches);
    view->search_error = search_find_keys(&view->nodes, buffer_span(&state->search),
                                          state->ignores_case, view->matches, &view->is_pattern);
}

static void light(struct view *view, const struct state *state) {
    free(view->is_lit);
    const finding_list *findings = state->finding ? view_findings(view) : NULL;
    bool has_finding = findings && state->finding <= findings->count;
    view->is_lit =
        has_finding || view->matches ? xcalloc(view->nodes.list.count, sizeof(bool)) : NULL;
    if (has_finding)
        search_light_finding(&view->nodes, &view->explanation, (uint32_t)state->finding - 1,
                             view->is_lit);
    else if (view->matches)
        search_light_keys(&view->nodes, view->matches, view->is_lit);
}

/* A selection that is beside the zoom gives way to that. */
static void find_place(struct view *view, const struct place *place) {
    view->pane =
        &view->panes[view->shown[view->shown[0] != place->pane ? view->shown_count - 1 : 0]];
    for (size_t i = 0; i < view->shown_count; i++) {
        struct pane *pane = &view->panes[view->shown[i]];
        pane->zoom = follow(pane, place, &place->zooms[pane->kind]);
    }
    struct merged *zoom = view->pane->zoom;
    view->selected =
        view->pane->kind == place->pane ? follow(view->pane, place, &place->selection) : zoom;
    if (!merged_is_within(view->selected, zoom) && !merged_is_within(zoom, view->selected))
        view->selected = zoom;
}

void view_update(struct view *view, struct state *state, enum staleness staleness) {
    if (staleness >= STALE_NODES)
        nodes_hide(&view->nodes, buffer_span(&state->place.hidden));
    if (staleness >= STALE_WEIGHTS) {
        choose_value(view, state);
        if (view->value.is_differential)
            measure_changes(view, state);
    }
    if (staleness)
        choose_colors(view, state);
    if (staleness >= STALE_PANES)
        make_panes(view, state);
    if (staleness == STALE_LIGHT || !view->pane)
        search(view, state);
    if (staleness == STALE_LIGHT || staleness >= STALE_WEIGHTS)
        light(view, state);
    const struct pane *last = view->pane;
    find_place(view, &state->place);
    if (staleness < STALE_SUMS && view->pane == last)
        return;
    if (view->is_lit)
        view->lit = sums_lit(view->pane, view->is_lit);
    view->rows.count = 0;
    if (state->panel == PANEL_TABLE || state->row.size)
        rows_of_pane(&view->rows, view->pane, &view->value, state->diff_by == DIFF_BY_TOTAL);
}

const finding_list *view_findings(struct view *view) {
    if (view->value.is_differential || profile_total(&view->value, MAIN_COLUMN) <= 0)
        return NULL;
    if (view->explained_column != view->column)
        forget_findings(view);
    view->explained_column = view->column;
    if (!view->explanation.findings.count)
        explanation_init(&view->explanation, &view->value,
                         (struct explain_options){view->options->messages, ""});
    return &view->explanation.findings;
}

void view_find_sites(struct view *view) {
    view->value.frames = view->graph.profile.frames;
    if (view->sited_frames == frame_count(&view->value.frames))
        return;
    sites_deinit(&view->sites);
    view->sites = (struct sites){0};
    sites_find(&view->sites, &view->value);
    view->sited_frames = frame_count(&view->value.frames);
}

void view_prepare(struct view *view) {
    view_findings(view);
    view_find_sites(view);
}

size_t view_row(const struct view *view, const struct state *state) {
    uint32_t key = names_find(&view->nodes.keys, buffer_span(&state->row));
    for (size_t i = 0; i < view->rows.count && state->row.size; i++)
        if (view->nodes.function_keys.items[view->rows.items[i].function] == key)
            return i;
    return SIZE_MAX;
}

uint32_t view_subject(const struct view *view, const struct state *state) {
    size_t row = view_row(view, state);
    return row != SIZE_MAX ? view->nodes.function_frames.items[view->rows.items[row].function]
                           : pane_node(view->pane, view->selected)->frame;
}

bool view_is_zoomed(const struct view *view) {
    return view->pane->zoom->parent || view->has_ending ||
           (view->pane->kind == PANE_REVERSED && view->panes[PANE_GRAPH].zoom->parent);
}

struct sides view_whole(const struct view *view) {
    const struct profile *value = &view->value;
    return (struct sides){MAX(profile_total(value, AFTER), view->graph.options.total),
                          value->is_differential ? profile_total(value, BEFORE) : 0};
}

void view_add_amount(struct buffer *out, const struct view *view, weight_t weight) {
    amount_add(out, &view->graph, profile_measure(&view->value, MAIN_COLUMN), weight);
}
