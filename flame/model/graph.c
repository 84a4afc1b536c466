#include "flame/model/graph.h"

#include <math.h>
#include <stdlib.h>

#include "flame/model/placement.h"
#include "lib/folded/load.h"

static struct error *read_inputs(struct graph *graph, const string_list *paths,
                                 struct messages *messages) {
    const struct flame_settings *settings = graph->settings;
    struct folded_reader reader = {
        .profile = &graph->profile,
        .header = &graph->header,
        .diff = settings->diff      ? DIFF_ALWAYS
                : settings->no_diff ? DIFF_NEVER
                                    : DIFF_DETECT,
        .parallelism = settings->parallelism,
    };
    struct legend_entry legend[MOST_LEGEND_ENTRIES];
    const char *fold_options[3] = {0}, **next = fold_options;
    if (settings->palette >= 0 && palette_legend(settings->palette, legend))
        *next++ = "--tag";
    if (settings->flamechart)
        *next = "--flamechart";
    for (size_t i = 0; i < paths->count; i++)
        TRY(load_profile(&reader, paths->items[i], fold_options, messages));
    return folded_finish(&reader, messages, &graph->differential);
}

static bool reverse_stack(struct stack *stack, void *context) {
    (void)context;
    frames_reverse(stack->frames, stack->depth);
    return true;
}

static weight_t distance(weight_t a, weight_t b) {
    return a > b ? a - b : b - a;
}

static void measure(struct graph *graph, struct messages *messages) {
    const struct flame_settings *settings = graph->settings;
    const weight_t *totals = graph->profile.totals;
    graph->whole_after = MAX(totals[AFTER], settings->total);
    graph->whole = MAX(placement_width(graph->width, totals), settings->total);
    if (settings->total && settings->total < totals[AFTER])
        messages_note(messages, "ignored --total %s, as the counts add up to more",
                      settings->total_text);
    bool by_total = settings->diff_by == DIFF_BY_TOTAL;
    graph->largest_change = by_total ? distance(totals[AFTER], totals[BEFORE]) : 0;
    for (size_t i = 0; i < graph->tree.branches.count; i++) {
        const struct branch *branch = &graph->tree.branches.items[i];
        graph->fractional |= branch->self[AFTER] % WEIGHT_ONE != 0;
        if (!graph->differential)
            continue;
        weight_t change = by_total ? distance(tree_weight(&graph->tree, branch, AFTER),
                                              tree_weight(&graph->tree, branch, BEFORE))
                                   : distance(branch->self[AFTER], branch->self[BEFORE]);
        graph->largest_change = MAX(graph->largest_change, change);
        graph->vanished += branch->self[AFTER] ? 0 : branch->self[BEFORE];
    }
    graph->count_name = settings->count_name ? settings->count_name
                        : graph->header.unit ? graph->header.unit
                                             : "samples";
}

struct error *graph_init(struct graph *graph, const struct flame_settings *settings,
                         const string_list *paths, struct messages *messages) {
    *graph = (struct graph){.settings = settings, .profile.keep_order = settings->flamechart};
    if (settings->nameattr)
        TRY(nameattr_load(&graph->nameattr, settings->nameattr, messages));
    if (settings->consistent_palette)
        TRY(palette_map_load(&graph->palette_map, messages));
    TRY(read_inputs(graph, paths, messages));
    graph->width = graph->differential ? (enum diff_width)settings->diff_width : DIFF_WIDTH_AFTER;
    if (!placement_width(graph->width, graph->profile.totals))
        return error_create(
            graph->differential
                ? "no samples on the side that gives the widths; try --diff-width both"
                : "no samples in the input; check the step that folded it");
    if (settings->reverse)
        profile_edit(&graph->profile, reverse_stack, NULL);
    tree_init(&graph->tree, &graph->profile, settings->parallelism.workers);
    measure(graph, messages);
    return NULL;
}

void graph_deinit(struct graph *graph) {
    tree_deinit(&graph->tree);
    profile_deinit(&graph->profile);
    header_deinit(&graph->header);
    nameattr_deinit(&graph->nameattr);
    palette_map_deinit(&graph->palette_map);
}

static void visit_branch(const struct graph *graph, const struct place *place,
                         uint32_t *separator_at, box_visitor *visit, void *context) {
    const struct branch *branch = place->branch;
    const uint32_t *frames = tree_frames(&graph->tree, branch);
    struct box box = {
        .offset = place->offset,
        .width = place->width,
        .total = {tree_weight(&graph->tree, branch, AFTER),
                  tree_weight(&graph->tree, branch, BEFORE)},
    };
    for (uint32_t at = branch->from; at < branch->to; at++) {
        box.name = names_get(&graph->profile.names, frames[at]);
        if (at <= *separator_at)
            *separator_at = span_equal(box.name, SPAN("--")) ? at : NO_ID;
        box.depth = at + 1;
        box.waker = at > *separator_at;
        if (box.depth == branch->to)
            memcpy(box.self, branch->self, sizeof box.self);
        visit(&box, context);
    }
}

void graph_walk(const struct graph *graph, weight_t least, box_visitor *visit, void *context) {
    place_list places =
        placement_create(&graph->tree, graph->width, graph->settings->sort == SORT_WEIGHT, least);
    uint32_t separator_at = NO_ID; /* The lowest `--` on the way to the current frame. */
    const weight_t *totals = graph->profile.totals;
    visit(&(struct box){.name = SPAN(""),
                        .width = graph->whole,
                        .total = {totals[AFTER], totals[BEFORE]}},
          context);
    for (size_t i = 0; i < places.count; i++)
        visit_branch(graph, &places.items[i], &separator_at, visit, context);
    free(places.items);
}

uint32_t graph_depth(const struct graph *graph, weight_t least) {
    place_list places = placement_create(&graph->tree, graph->width, false, least);
    uint32_t depth = 0;
    for (size_t i = 0; i < places.count; i++)
        depth = MAX(depth, places.items[i].branch->to);
    free(places.items);
    return depth;
}

double graph_change(const struct graph *graph, const weight_t weights[COLUMNS]) {
    double size = weight_to_double(distance(weights[AFTER], weights[BEFORE]));
    bool grew = weights[AFTER] > weights[BEFORE];
    return size == 0 || grew != graph->settings->negate ? size : -size;
}

color_t graph_name_color(const struct graph *graph, struct span name, bool waker) {
    const struct flame_settings *settings = graph->settings;
    color_t color;
    if (palette_separator_color(name, &color))
        return color;
    return waker && palette_shows_wakers(settings->palette)
               ? palette_waker_color(name, settings->color_seed)
               : palette_color(settings->palette, name, settings->color_seed);
}

color_t graph_color(const struct graph *graph, const struct box *box) {
    color_t color;
    if (!graph->differential || palette_separator_color(box->name, &color))
        return graph_name_color(graph, box->name, box->waker);
    double change =
        graph_change(graph, graph->settings->diff_by == DIFF_BY_TOTAL ? box->total : box->self);
    return palette_change_color(change / weight_to_double(MAX(graph->largest_change, 1)),
                                graph->settings->colorblind);
}

void graph_add_count(struct buffer *out, const struct graph *graph, weight_t weight) {
    if (graph->settings->factor == 1) {
        weight_format_grouped(out, weight);
        return;
    }
    long double scaled = (long double)weight * graph->settings->factor;
    if (scaled > (long double)WEIGHT_MAX)
        buffer_printf(out, "%.0Lf", scaled / WEIGHT_ONE);
    else if (graph->fractional)
        weight_format_grouped(out, (weight_t)rintl(scaled));
    else
        weight_format_grouped(out, (weight_t)rintl(scaled / WEIGHT_ONE) * WEIGHT_ONE);
}
