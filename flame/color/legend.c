#include "flame/color/legend.h"

size_t legend_of(const struct color_options *options, const struct graph *graph,
                 struct legend_entry entries[MOST_LEGEND_ENTRIES]) {
    if (!graph->differential)
        return palette_legend(options->palette, entries);
    double sign = graph->options.negate ? -1 : 1;
    entries[0] = (struct legend_entry){.label = "grew",
                                       .color = palette_change_color(sign, options->colorblind)};
    entries[1] = (struct legend_entry){.label = "same",
                                       .color = palette_change_color(0, options->colorblind)};
    entries[2] = (struct legend_entry){.label = "shrank",
                                       .color = palette_change_color(-sign, options->colorblind)};
    if (graph->options.negate) {
        /* The sides of a negated graph were swapped, so the words swap too. */
        entries[0].label = "shrank";
        entries[2].label = "grew";
    }
    return 3;
}

void legend_add_vanished(struct buffer *out, const struct graph *graph) {
    if (!graph->vanished)
        return;
    buffer_add_string(out, graph->options.negate ? "Stacks that are new have "
                                                 : "Stacks that vanished had ");
    graph_add_count(out, graph, graph->vanished);
    if (graph->count_name)
        buffer_printf(out, " %s", graph->count_name);
    buffer_printf(out, ", %.2f%% of %s.",
                  weight_percent(graph->vanished, graph->profile.totals[BEFORE]),
                  graph->options.negate ? "their profile" : "before");
}
