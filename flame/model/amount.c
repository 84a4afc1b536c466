#include "flame/model/amount.h"

void amount_add(struct buffer *out, const struct graph *graph, const struct measure *measure,
                weight_t weight) {
    const char *name = graph->options.count_name ? graph->options.count_name : measure->unit;
    if (name == measure->unit && graph->options.factor == 1) {
        measure_format_weight(measure, weight, out);
        return;
    }
    graph_add_count(out, graph, weight);
    if (name)
        buffer_printf(out, " %s", name);
}
