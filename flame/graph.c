#include "flame/graph.h"

#include "lib/folded_read.h"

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
    for (size_t i = 0; i < paths->count; i++) {
        struct input input;
        TRY(input_open(&input, paths->items[i], messages));
        TRY(input_close(&input, folded_read(&reader, &input)));
    }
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
    graph->whole = MAX(graph->profile.totals[AFTER], settings->total);
    if (settings->total && settings->total < graph->whole)
        messages_note(messages, "ignored --total %s, as the counts add up to more",
                      settings->total_text);
    for (size_t i = 0; i < graph->tree.branches.count; i++) {
        const weight_t *self = graph->tree.branches.items[i].self;
        graph->largest_change = MAX(graph->largest_change, distance(self[AFTER], self[BEFORE]));
        graph->fractional |= self[AFTER] % WEIGHT_ONE != 0;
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
    if (!graph->profile.totals[AFTER])
        return error_create("no samples in the input; check the step that folded it");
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

void graph_walk(const struct graph *graph, weight_t least, box_visitor *visit, void *context) {
    const struct tree *tree = &graph->tree;
    uint32_t separator = names_find(&graph->profile.names, SPAN("--"));
    uint32_t separator_at = NO_ID; /* The lowest one on the way to the current frame. */
    visit(&(struct box){.name = SPAN(""), .weight = graph->whole}, context);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        struct box box = {
            .offset = tree->offsets[branch->first_row][AFTER],
            .weight = tree_weight(tree, branch, AFTER),
        };
        if (box.weight < least)
            continue;
        const uint32_t *frames = tree_frames(tree, branch);
        for (uint32_t at = branch->from; at < branch->to; at++) {
            if (at <= separator_at)
                separator_at = frames[at] == separator ? at : NO_ID;
            box.name = names_get(&graph->profile.names, frames[at]);
            box.depth = at + 1;
            box.waker = at > separator_at;
            if (box.depth == branch->to)
                memcpy(box.self, branch->self, sizeof box.self);
            visit(&box, context);
        }
    }
}

uint32_t graph_depth(const struct graph *graph, weight_t least) {
    uint32_t depth = 0;
    for (size_t i = 0; i < graph->tree.branches.count; i++) {
        const struct branch *branch = &graph->tree.branches.items[i];
        if (branch->to > depth && tree_weight(&graph->tree, branch, AFTER) >= least)
            depth = branch->to;
    }
    return depth;
}

double graph_change(const struct graph *graph, const struct box *box) {
    double size = weight_to_double(distance(box->self[AFTER], box->self[BEFORE]));
    bool grew = box->self[AFTER] > box->self[BEFORE];
    return size == 0 || grew != graph->settings->negate ? size : -size;
}
