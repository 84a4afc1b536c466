#include "flame/model/graph.h"

#include <math.h>
#include <stdlib.h>

#include "lib/profile/edit.h"
#include "lib/profile/timestamp.h"

const struct frame NO_FRAME = {.text = {"", 0},
                               .name = {"", 0},
                               .function = {"", 0},
                               .library = {"", 0},
                               .space = SPACE_UNKNOWN};
const struct frame ROOT_FRAME = {.name = {"all", 3}, .function = {"all", 3}};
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

const struct measure *graph_measure(const struct graph *graph) {
    static const struct measure none;
    return graph->profile.columns.count ? profile_measure(&graph->profile, MAIN_COLUMN) : &none;
}

static weight_t whole_growth(const struct graph *graph) {
    const struct profile *profile = &graph->profile;
    return profile->is_differential ? profile_total(profile, AFTER) - profile_total(profile, BEFORE)
                                    : 0;
}

static weight_t total_growth(const struct graph *graph, const struct branch *branch) {
    return tree_weight(&graph->tree, AFTER, branch) - tree_weight(&graph->tree, BEFORE, branch);
}

static weight_t self_growth(const struct graph *graph, const struct branch *branch) {
    return tree_self(&graph->tree, AFTER, branch) - tree_self(&graph->tree, BEFORE, branch);
}

static void measure_changes(struct graph *graph) {
    const struct tree *tree = &graph->tree;
    bool by_total = graph->options.diff_by == DIFF_BY_TOTAL, reverse = graph->options.reverse;
    graph->largest_change = by_total ? weight_abs(whole_growth(graph)) : 0;
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        weight_t change = weight_abs(by_total || reverse ? total_growth(graph, branch)
                                                         : self_growth(graph, branch));
        if (by_total || !reverse || !branch->from)
            graph->largest_change = MAX(graph->largest_change, change);
        graph->vanished += tree_self(tree, AFTER, branch) ? 0 : tree_self(tree, BEFORE, branch);
    }
}

static void measure(struct graph *graph) {
    const struct graph_options *options = &graph->options;
    const struct tree *tree = &graph->tree;
    graph->percent_base = MAX(profile_total(&graph->profile, MAIN_COLUMN), options->total);
    graph->whole = MAX(placement_offset(tree, graph->width, tree->stacks->count), options->total);
    /* Only a count that is multiplied needs to know. */
    for (size_t i = 0; i < tree->branches.count && options->factor != 1 && !graph->fractional; i++)
        graph->fractional = tree_self(tree, MAIN_COLUMN, &tree->branches.items[i]) % WEIGHT_ONE;
    graph->count_name = options->count_name ? options->count_name : graph_measure(graph)->unit;
    struct pairing *pairing = &graph->pairing;
    if (graph->profile.is_differential) {
        measure_changes(graph);
        *pairing = origin_pairing(&graph->profile.origin);
    }
    pairing->scale = pairing->scale > 0 ? pairing->scale : 1;
    pairing->drift = pairing->drift > 0 ? pairing->drift : 1;
}

struct error *graph_keep_waits(struct graph *graph) {
    struct profile *profile = &graph->profile;
    bool is_in_input_order = graph->options.flamechart && !profile->runs.options.keep_time;
    if (profile->columns.count != 1 || is_in_input_order ||
        frame_table_find(&profile->frames, FRAME_WAIT) == NO_ID)
        return NULL;
    TRY(profile_need_columns(profile, 2));
    bool *is_wait = profile_find_waits(profile);
    struct column *waits = &VECTOR_LAST(profile->columns);
    for (size_t i = 0; i < profile->stacks.count; i++)
        *VECTOR_PUSH(waits->values) =
            (struct value){.weight = is_wait[i] ? profile_weight(profile, MAIN_COLUMN, i) : 0};
    graph->keeps_waits = graph->has_waits_column = true;
    free(is_wait);
    return NULL;
}

static void sum_kept_waits(struct graph *graph) {
    struct profile *profile = &graph->profile;
    struct column *waits = &profile->columns.items[--profile->columns.count];
    weight_t *sums = graph->earlier_waits = xcalloc(profile->stacks.count + 1, sizeof *sums);
    for (size_t i = 0; i < profile->stacks.count; i++)
        sums[i + 1] = sums[i] + waits->values.items[i].weight;
    free(waits->values.items);
    graph->has_waits_column = false;
}

static void sum_waits(struct graph *graph) {
    const struct profile *profile = &graph->profile;
    const struct tree *tree = &graph->tree;
    if (graph->keeps_waits || frame_table_find(&profile->frames, FRAME_WAIT) == NO_ID)
        return;
    bool *is_wait = profile_find_waits(profile);
    weight_t *sums = graph->earlier_waits = xcalloc(tree->stacks->count + 1, sizeof *sums);
    for (size_t i = 0; i < tree->stacks->count; i++) {
        weight_t weight = tree_offset(tree, MAIN_COLUMN, i + 1) - tree_offset(tree, MAIN_COLUMN, i);
        size_t stack = graph->options.flamechart ? profile->runs.items[i].stack : i;
        sums[i + 1] = sums[i] + (is_wait[stack] ? weight : 0);
    }
    free(is_wait);
}

/* In a reversed stack the wakers come first, up to the last mark. */
static void find_wakers(struct graph *graph) {
    uint32_t mark = frame_table_find(&graph->profile.frames, FRAME_WAKER_MARK);
    if (mark == NO_ID)
        return;
    graph->waker_depths = xcalloc(graph->tree.stacks->count, sizeof *graph->waker_depths);
    FOR_EACH_STACK (stack, graph->tree.stacks)
        for (uint32_t at = 0; at < stack.depth; at++)
            if (stack.frames[at] == mark)
                graph->waker_depths[stack.id] = at;
}

void graph_init(struct graph *graph, const struct graph_options *options) {
    *graph = (struct graph){.options = *options};
}

void graph_deinit(struct graph *graph) {
    free(graph->earlier_waits);
    free(graph->waker_depths);
    curve_deinit(&graph->curve);
    tree_deinit(&graph->tree);
    profile_deinit(&graph->profile);
}

static struct error *sort_times(struct graph *graph) {
    struct profile *profile = &graph->profile;
    if (graph->profile.is_differential)
        return error_create("a differential has no timeline; give --timeline one profile, and "
                            "select two ranges of it in the page to compare them");
    if (!profile->runs.options.keep_time)
        return error_create("--timeline needs times, and this input has none; give it a recording "
                            "that has them, or text from fold --timed");
    runs_sort(&profile->runs);
    if (VECTOR_LAST(profile->runs).time / MICROSECOND > LATEST_TIME)
        return error_create("times may go up to 100 years; they should be seconds "
                            "from the first sample, as fold --timed writes them");
    return NULL;
}

/* Leaves the profile with what the heap holds at one moment. */
static struct error *follow_heap(struct graph *graph) {
    struct profile *profile = &graph->profile;
    runs_sort(&profile->runs);
    curve_init(&graph->curve, profile, graph->options.at, graph->options.reverse);
    return profile_total(profile, MAIN_COLUMN)
               ? NULL
               : error_create("nothing is held at that moment; leave out --at to see the peak");
}

struct error *graph_build(struct graph *graph) {
    struct profile *profile = &graph->profile;
    const struct graph_options *options = &graph->options;
    graph->width =
        graph->profile.is_differential ? (enum diff_width)options->diff_width : DIFF_WIDTH_AFTER;
    bool is_heap = graph_measure(graph)->moment.kind == MOMENT_EVERY && profile->runs.count;
    if (!is_heap && !(graph->width != DIFF_WIDTH_BEFORE && profile_total(profile, MAIN_COLUMN)) &&
        !(graph->width != DIFF_WIDTH_AFTER && profile_total(profile, BEFORE)))
        return error_create(
            graph->profile.is_differential
                ? "no samples on the side that gives the widths; try --diff-width both"
                : "no samples in the input; check the step that folded it");
    if (options->reverse)
        profile_edit(&graph->profile, reverse_stack, NULL);
    if (graph->keeps_waits)
        sum_kept_waits(graph);
    if (options->timeline)
        TRY(is_heap ? follow_heap(graph) : sort_times(graph));
    tree_init(&graph->tree, profile, options->flamechart);
    measure(graph);
    sum_waits(graph);
    if (options->reverse)
        find_wakers(graph);
    return NULL;
}

static bool mostly_waits(const struct graph *graph, size_t first_stack, size_t end_stack,
                         weight_t total) {
    const weight_t *sums = graph->earlier_waits;
    return sums && (sums[end_stack] - sums[first_stack]) * 2 > total;
}

static void visit_branch(const struct graph *graph, const struct placed_branch *placed,
                         uint32_t *mark_at, box_visitor *visit, void *context) {
    const struct branch *branch = placed->branch;
    const uint32_t *frames = tree_frames(&graph->tree, branch);
    bool reverse = graph->options.reverse, is_differential = graph->profile.is_differential;
    struct box box = {
        .offset = placed->offset,
        .width = placed->width,
        .total = tree_weight(&graph->tree, MAIN_COLUMN, branch),
        .total_growth = is_differential ? total_growth(graph, branch) : 0,
    };
    box.mostly_waits = mostly_waits(graph, branch->first_stack, branch->end_stack, box.total);
    uint32_t wakers = graph->waker_depths ? graph->waker_depths[branch->first_stack] : 0;
    for (uint32_t at = branch->from; at < branch->to; at++) {
        box.frame = profile_frame(&graph->profile, frames[at - branch->from]);
        if (at <= *mark_at)
            *mark_at = box.frame->kind == FRAME_WAKER_MARK ? at : NO_ID;
        box.depth = at + 1;
        box.waker = reverse ? at < wakers : at > *mark_at;
        /* In a reversed graph, the code that was running is in the first row. */
        if (reverse) {
            box.self = at || !is_differential ? 0 : box.total;
            box.self_growth = at ? 0 : box.total_growth;
        } else if (box.depth == branch->to && is_differential) {
            box.self = tree_self(&graph->tree, AFTER, branch);
            box.self_growth = self_growth(graph, branch);
        }
        visit(&box, context);
    }
}

void graph_walk(const struct graph *graph, weight_t least, box_visitor *visit, void *context) {
    placed_branches placed =
        placement_create(&graph->tree, graph->width, graph->options.sorts_by_total, least);
    uint32_t mark_at = NO_ID; /* The lowest waker's mark on the way to the current frame. */
    visit(&(struct box){.frame = &NO_FRAME,
                        .width = graph->whole,
                        .total = profile_total(&graph->profile, MAIN_COLUMN),
                        .total_growth = whole_growth(graph)},
          context);
    for (size_t i = 0; i < placed.count; i++)
        visit_branch(graph, &placed.items[i], &mark_at, visit, context);
    free(placed.items);
}

double graph_change(const struct graph *graph, weight_t growth) {
    return weight_to_double(graph->options.negate ? -growth : growth);
}

/* The part of a growth that noise does not explain. flame/viewer/graph/colors.js has the same. */
static double beyond_noise(const struct pairing *pairing, weight_t after, weight_t growth) {
    enum { DEVIATIONS = 3 };
    double change = weight_to_double(growth), mean = weight_to_double(after) - change / 2;
    double margin = DEVIATIONS * sqrt(pairing->noise * mean);
    double drift = 2 * mean * (pairing->drift - 1) / (pairing->drift + 1);
    return fmax(change - fmax(drift, 0) - margin, 0) + fmin(change - fmin(drift, 0) + margin, 0);
}

double graph_relative_change(const struct graph *graph, const struct box *box) {
    double change = graph->options.diff_by == DIFF_BY_TOTAL
                        ? beyond_noise(&graph->pairing, box->total, box->total_growth)
                        : beyond_noise(&graph->pairing, box->self, box->self_growth);
    return (graph->options.negate ? -change : change) /
           weight_to_double(MAX(graph->largest_change, 1));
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
