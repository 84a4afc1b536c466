#include "flame/model/graph.h"

#include <math.h>
#include <stdlib.h>

#include "lib/profile/timestamp.h"

const char *graph_sibling_order_name(size_t value) {
    return (const char *[]){"name", "weight", NULL}[value];
}

const char *graph_diff_by_name(size_t value) {
    return (const char *[]){"self", "total", NULL}[value];
}

const char *graph_diff_width_name(size_t value) {
    return (const char *[]){"after", "before", "both", NULL}[value];
}

static bool reverse_stack(struct stack *stack, void *context) {
    (void)context;
    frames_reverse(stack->frames, stack->depth);
    return true;
}

static weight_t distance(weight_t a, weight_t b) {
    return a > b ? a - b : b - a;
}

static void measure(struct graph *graph) {
    const struct graph_options *options = &graph->options;
    const weight_t *totals = graph->profile.totals;
    graph->whole_after = MAX(totals[AFTER], options->total);
    graph->whole = MAX(placement_width(graph->width, totals), options->total);
    bool by_total = options->diff_by == DIFF_BY_TOTAL;
    graph->largest_change = by_total ? distance(totals[AFTER], totals[BEFORE]) : 0;
    for (size_t i = 0; i < graph->tree.branches.count; i++) {
        const struct branch *branch = &graph->tree.branches.items[i];
        struct column_weights self = tree_self(&graph->tree, branch);
        graph->fractional = graph->fractional || self.of[AFTER] % WEIGHT_ONE != 0;
        if (!graph->differential)
            continue;
        weight_t change = by_total || options->reverse
                              ? distance(tree_weight(&graph->tree, branch, AFTER),
                                         tree_weight(&graph->tree, branch, BEFORE))
                              : distance(self.of[AFTER], self.of[BEFORE]);
        if (by_total || !options->reverse || !branch->from)
            graph->largest_change = MAX(graph->largest_change, change);
        graph->vanished += self.of[AFTER] ? 0 : self.of[BEFORE];
    }
    graph->count_name = options->count_name ? options->count_name : graph->header.unit;
}

static void sum_waits(struct graph *graph) {
    const struct stack_order *stacks = &graph->tree.stacks;
    uint32_t mark = names_find(&graph->profile.names, OFF_CPU_FRAME);
    if (mark == NO_ID)
        return;
    weight_t *sums = graph->waits_before = xcalloc(stacks->count + 1, sizeof *sums);
    for (size_t i = 0; i < stacks->count; i++) {
        const struct stack *stack = stack_order_stack(stacks, i);
        uint32_t at = stack->depth;
        while (at && stack->frames[at - 1] != mark)
            at--;
        sums[i + 1] = sums[i] + (at ? stack_order_weights(stacks, i)[AFTER] : 0);
    }
}

void graph_init(struct graph *graph, const struct graph_options *options) {
    *graph = (struct graph){.options = *options, .profile.keep_order = options->flamechart};
}

void graph_deinit(struct graph *graph) {
    free(graph->waits_before);
    tree_deinit(&graph->tree);
    profile_deinit(&graph->profile);
    header_deinit(&graph->header);
}

/* A timeline's tree is that of the merged stacks, so it must not be built from the runs. */
static struct error *set_runs_aside(struct graph *graph) {
    struct profile *profile = &graph->profile;
    if (graph->differential)
        return error_create("a differential has no timeline; give --timeline one profile, and "
                            "select two ranges of it in the page to compare them");
    if (!profile->keep_time)
        return error_create("--timeline needs times, and this folded text has none; give it the "
                            "recording, or text from fold --timed");
    profile_order_runs(profile);
    profile->keep_order = profile->keep_time = false;
    if (VECTOR_LAST(profile->runs).time / MICROSECOND > LATEST_TIME)
        return error_create("--timeline takes times of up to 100 years; they should be seconds "
                            "from the first sample, as fold --timed writes them");
    return NULL;
}

struct error *graph_build(struct graph *graph, unsigned workers) {
    const struct graph_options *options = &graph->options;
    graph->width = graph->differential ? (enum diff_width)options->diff_width : DIFF_WIDTH_AFTER;
    if (!placement_width(graph->width, graph->profile.totals))
        return error_create(
            graph->differential
                ? "no samples on the side that gives the widths; try --diff-width both"
                : "no samples in the input; check the step that folded it");
    if (options->reverse)
        profile_edit(&graph->profile, reverse_stack, NULL);
    if (options->timeline)
        TRY(set_runs_aside(graph));
    tree_init(&graph->tree, &graph->profile, workers);
    measure(graph);
    sum_waits(graph);
    return NULL;
}

/* In a reversed stack the wakers come first. Returns where they end in the branch's first stack. */
static uint32_t end_of_wakers(const struct graph *graph, const struct branch *branch) {
    uint32_t separator = names_find(&graph->profile.names, SPAN("--"));
    const struct stack *stack = stack_order_stack(&graph->tree.stacks, branch->first_stack);
    uint32_t at = separator == NO_ID ? 0 : stack->depth - 1;
    while (at && stack->frames[at] != separator)
        at--;
    return at;
}

static bool mostly_waits(const struct graph *graph, size_t first_stack, size_t end_stack,
                         weight_t total) {
    const weight_t *sums = graph->waits_before;
    return sums && (sums[end_stack] - sums[first_stack]) * 2 > total;
}

static void visit_branch(const struct graph *graph, const struct placed_branch *place,
                         uint32_t *separator_at, box_visitor *visit, void *context) {
    const struct branch *branch = place->branch;
    const uint32_t *frames = tree_frames(&graph->tree, branch);
    struct box box = {
        .offset = place->offset,
        .width = place->width,
        .total = {tree_weight(&graph->tree, branch, AFTER),
                  tree_weight(&graph->tree, branch, BEFORE)},
    };
    box.mostly_waits =
        mostly_waits(graph, branch->first_stack, branch->end_stack, box.total[AFTER]);
    bool reverse = graph->options.reverse;
    uint32_t wakers = reverse ? end_of_wakers(graph, branch) : 0;
    for (uint32_t at = branch->from; at < branch->to; at++) {
        box.name = names_get(&graph->profile.names, frames[at]);
        if (at <= *separator_at)
            *separator_at = span_equal(box.name, SPAN("--")) ? at : NO_ID;
        box.depth = at + 1;
        box.waker = reverse ? at < wakers : at > *separator_at;
        /* In a reversed graph, the code that was running is in the first row. */
        if (reverse)
            memcpy(box.self, at ? (weight_t[COLUMNS]){0} : box.total, sizeof box.self);
        else if (box.depth == branch->to)
            memcpy(box.self, tree_self(&graph->tree, branch).of, sizeof box.self);
        visit(&box, context);
    }
}

void graph_walk(const struct graph *graph, weight_t least, box_visitor *visit, void *context) {
    place_list places = placement_create(&graph->tree, graph->width,
                                         graph->options.sibling_order == SIBLINGS_BY_WEIGHT, least);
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
    return size == 0 || grew != graph->options.negate ? size : -size;
}

double graph_relative_change(const struct graph *graph, const struct box *box) {
    const weight_t *weights = graph->options.diff_by == DIFF_BY_TOTAL ? box->total : box->self;
    return graph_change(graph, weights) / weight_to_double(MAX(graph->largest_change, 1));
}

void graph_add_count(struct buffer *out, const struct graph *graph, weight_t weight) {
    if (graph->options.factor == 1) {
        weight_format_grouped(out, weight);
        return;
    }
    long double scaled = (long double)weight * graph->options.factor;
    if (scaled > (long double)WEIGHT_MAX)
        buffer_printf(out, "%.0Lf", scaled / WEIGHT_ONE);
    else if (graph->fractional)
        weight_format_grouped(out, (weight_t)rintl(scaled));
    else
        weight_format_grouped(out, (weight_t)rintl(scaled / WEIGHT_ONE) * WEIGHT_ONE);
}
