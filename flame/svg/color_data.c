#include "flame/svg/color_data.h"

#include "flame/color/legend.h"

static void add_legend(struct json_writer *json, const struct color_data *data, bool by_package) {
    struct color_options colors = *data->colors;
    struct legend_entry entries[MOST_LEGEND_ENTRIES];
    colors.by_package = by_package;
    /* The page makes the chart's legend from the graph's. */
    struct graph graph = *data->graph;
    graph.has_time_axis = false;
    json_add_key(json, by_package ? "packages" : "legend");
    json_open_array(json);
    for (size_t i = 0, count = legend_of(&colors, &graph, entries); i < count; i++) {
        json_open_array(json);
        json_add_string(json, entries[i].label);
        json_add_number(json, entries[i].color);
        json_close_array(json);
    }
    json_close_array(json);
}

static void add_packages(struct json_writer *json, const struct color_data *data) {
    struct color_options colors = *data->colors;
    struct buffer digits = {0};
    json_add_key(json, "colors");
    json_add_string(json, span_of(colors.by_package ? "package" : ""));
    add_legend(json, data, true);
    colors.by_package = true;
    json_add_key(json, "packageColors");
    json_open_array(json);
    for (size_t id = 0; id < data->names->count; id++) {
        const struct frame *frame = profile_frame(&data->graph->profile, data->names->items[id]);
        digits.size = 0;
        buffer_add_number(&digits, coloring_of_frame(&colors, frame, false));
        json_add_digits(json, buffer_span(&digits));
    }
    json_close_array(json);
    buffer_deinit(&digits);
}

static void add_wait(struct json_writer *json, const struct graph *graph, uint32_t frames,
                     size_t first_stack, size_t end_stack) {
    weight_t total = tree_offset(&graph->tree, MAIN_COLUMN, end_stack) -
                     tree_offset(&graph->tree, MAIN_COLUMN, first_stack);
    weight_t waits = graph->earlier_waits[end_stack] - graph->earlier_waits[first_stack];
    json_add_number(json, frames);
    json_add_number(json, total ? (double)waits / (double)total : 0);
}

static void add_waits(struct json_writer *json, const struct color_data *data) {
    const struct tree *tree = &data->graph->tree;
    json_add_key(json, "waits");
    json_open_array(json);
    add_wait(json, data->graph, 1, 0, tree->stacks->count);
    for (size_t i = 0; i < tree->branches.count; i++) {
        const struct branch *branch = &tree->branches.items[i];
        uint32_t frames = detail_end(data->detail, tree, i) - branch->from;
        if (frames)
            add_wait(json, data->graph, frames, branch->first_stack, branch->end_stack);
    }
    json_close_array(json);
}

void color_data_add(struct json_writer *json, const struct color_data *data) {
    const struct graph *graph = data->graph;
    add_legend(json, data, false);
    if (data->colors->packages.count)
        add_packages(json, data);
    if (graph->earlier_waits && graph->profile.columns.count == 1 &&
        (graph->keeps_waits || data->detail->left_out))
        add_waits(json, data);
}
