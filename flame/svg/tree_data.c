#include "flame/svg/tree_data.h"

#include <stdlib.h>

/* The 64 characters from the first digit on need no escape in an attribute. */
enum { FIRST_DIGIT = '?', DIGIT_BITS = 5, MORE = 1 << DIGIT_BITS, GUESSES = 1 << 16 };

static void add_number(struct buffer *out, weight_t value) {
    for (; value >= MORE; value >>= DIGIT_BITS)
        buffer_add_char(out, (char)(FIRST_DIGIT + MORE + (value & (MORE - 1))));
    buffer_add_char(out, (char)(FIRST_DIGIT + value));
}

static void add_right_guesses(struct buffer *out, uint32_t count) {
    if (count)
        add_number(out, (weight_t)count * 2 + 1);
}

static void add_names(struct buffer *out, const struct viewer_data *data,
                      const struct branch *branch, uint32_t end, uint32_t *guesses) {
    const uint32_t *frames = tree_frames(&data->graph->tree, branch);
    uint32_t last = branch->from > 0 ? data->ids[frames[branch->from - 1]] : 0;
    uint32_t earlier = branch->from > 1 ? data->ids[frames[branch->from - 2]] : 0;
    uint32_t right = 0;
    for (uint32_t at = branch->from; at < end; at++) {
        uint32_t *guess = &guesses[(last + earlier * 40503) % GUESSES];
        earlier = last;
        last = data->ids[frames[at]];
        if (*guess == last) {
            right++;
            continue;
        }
        add_right_guesses(out, right);
        add_number(out, (weight_t)last * 2);
        *guess = last;
        right = 0;
    }
    add_right_guesses(out, right);
}

static void add_weights(struct buffer *out, const struct viewer_data *data,
                        const struct branch *branch, uint32_t end) {
    const struct graph *graph = data->graph;
    struct column_weights self = tree_self(&graph->tree, branch);
    for (int column = 0; column <= (graph->differential ? BEFORE : AFTER); column++) {
        add_number(out, end == branch->to ? self.of[column] / data->unit : 0);
        if (data->detail.left_out)
            add_number(out, tree_weight(&graph->tree, branch, (enum column)column) / data->unit);
        if (graph->options.flamechart)
            add_number(out,
                       tree_offsets(&graph->tree, branch->first_stack).of[column] / data->unit);
    }
}

void tree_data_add(struct buffer *out, const struct viewer_data *data) {
    const struct tree *tree = &data->graph->tree;
    uint32_t *guesses = xcalloc(GUESSES, sizeof *guesses);
    for (size_t i = 0; i < tree->branches.count; i++) {
        tree_prefetch_frames(tree, i);
        const struct branch *branch = &tree->branches.items[i];
        uint32_t end = detail_end(&data->detail, tree, i);
        if (end == branch->from)
            continue;
        add_number(out, branch->from);
        add_number(out, end - branch->from);
        add_weights(out, data, branch, end);
        add_names(out, data, branch, end, guesses);
    }
    free(guesses);
}
