#include "flame/svg/tree_data.h"

#include <stdlib.h>

#include "lib/formats/graph_data.h"

static void add_right_guesses(struct buffer *out, uint32_t count) {
    if (count)
        digits_add(out, (weight_t)count * 2 + 1);
}

/* PATH has the viewer's ids of the frames on the way to the branch, and gets those of its own. */
static void add_names(struct buffer *out, const struct viewer_data *data,
                      const struct branch *branch, uint32_t end, uint32_t *guesses,
                      uint32_t *path) {
    const uint32_t *frames = tree_frames(&data->graph->tree, branch);
    uint32_t last = branch->from > 0 ? path[branch->from - 1] : 0;
    uint32_t earlier = branch->from > 1 ? path[branch->from - 2] : 0;
    uint32_t right = 0;
    for (uint32_t at = branch->from; at < end; at++) {
        uint32_t *guess = &guesses[name_guess_slot(earlier, last)];
        earlier = last;
        last = path[at] = data->ids[frames[at - branch->from]];
        if (*guess == last) {
            right++;
            continue;
        }
        add_right_guesses(out, right);
        digits_add(out, (weight_t)last * 2);
        *guess = last;
        right = 0;
    }
    add_right_guesses(out, right);
}

static void add_weights(struct buffer *out, const struct viewer_data *data,
                        const struct branch *branch, uint32_t end) {
    const struct graph *graph = data->graph;
    const struct tree *tree = &graph->tree;
    for (size_t column = 0; column < data->columns; column++) {
        weight_t unit = data->units[column];
        digits_add(out, end == branch->to ? tree_self(tree, column, branch) / unit : 0);
        if (data->detail.left_out)
            digits_add(out, tree_weight(tree, column, branch) / unit);
        if (graph->options.flamechart)
            digits_add(out, tree_offset(tree, column, branch->first_stack) / unit);
    }
}

void tree_data_add(struct buffer *out, const struct viewer_data *data) {
    const struct tree *tree = &data->graph->tree;
    uint32_t *guesses = xcalloc(NAME_GUESSES, sizeof *guesses);
    uint32_t *path = xcalloc(MAX_FRAMES, sizeof *path);
    for (size_t i = 0; i < tree->branches.count; i++) {

        const struct branch *branch = &tree->branches.items[i];
        uint32_t end = detail_end(&data->detail, tree, i);
        if (end == branch->from)
            continue;
        digits_add(out, branch->from);
        digits_add(out, end - branch->from);
        add_weights(out, data, branch, end);
        add_names(out, data, branch, end, guesses, path);
    }
    free(guesses);
    free(path);
}
