#include "flame/color/legend.h"

#include "flame/model/amount.h"

static size_t legend_of_packages(const struct libraries *packages,
                                 struct legend_entry entries[MOST_LEGEND_ENTRIES]) {
    for (size_t i = 0; i < packages->count; i++)
        entries[i] = (struct legend_entry){packages->names[i], coloring_of_package(i)};
    entries[packages->count] =
        (struct legend_entry){SPAN("other"), coloring_of_package(LIBRARY_HUES)};
    return packages->count + 1;
}

static size_t legend_of_palette(const struct color_options *options, const struct graph *graph,
                                struct legend_entry entries[MOST_LEGEND_ENTRIES]) {
    const struct libraries *libraries = &options->libraries;
    for (size_t i = 0; i < libraries->count; i++)
        entries[i] = palette_library_entry(i, libraries->names[i]);
    if (libraries->count) {
        entries[libraries->count] = palette_library_entry(LIBRARY_HUES, SPAN("other"));
        return libraries->count + 1;
    }
    size_t count = palette_legend(options->palette, entries);
    if (palette_second_use(options->palette) != SECOND_FOR_WAITS || !graph->has_time_axis)
        return count;
    /* A chart with a time axis colours by name alone. */
    entries[0] = (struct legend_entry){.label = SPAN("waiting"), .color = entries[1].color};
    return 1;
}

size_t legend_of(const struct color_options *options, const struct graph *graph,
                 struct legend_entry entries[MOST_LEGEND_ENTRIES]) {
    if (options->by_package)
        return legend_of_packages(&options->packages, entries);
    if (!graph->profile.is_differential)
        return legend_of_palette(options, graph, entries);
    bool knows_noise = graph->pairing.noise > 0 || graph->pairing.drift != 1;
    double sign = graph->options.negate ? -1 : 1;
    entries[0] = (struct legend_entry){.label = SPAN("grew"),
                                       .color = palette_change_color(sign, options->colorblind)};
    entries[1] = (struct legend_entry){.label = span_of(knows_noise ? "within noise" : "same"),
                                       .color = palette_change_color(0, options->colorblind)};
    entries[2] = (struct legend_entry){.label = SPAN("shrank"),
                                       .color = palette_change_color(-sign, options->colorblind)};
    if (graph->options.negate) {
        /* The sides of a negated graph were swapped, so the words swap too. */
        entries[0].label = SPAN("shrank");
        entries[2].label = SPAN("grew");
    }
    return 3;
}

void legend_add_vanished(struct buffer *out, const struct graph *graph) {
    if (!graph->vanished)
        return;
    buffer_add_string(out, graph->options.negate ? "Stacks that are new have "
                                                 : "Stacks that vanished had ");
    amount_add(out, graph, graph_measure(graph), graph->vanished);
    buffer_printf(out, ", %.2f%% of %s%s.",
                  weight_percent(graph->vanished, profile_total(&graph->profile, BEFORE)),
                  graph->options.negate ? "their profile" : "before",
                  graph->pairing.scale == 1 ? "" : ", scaled");
}
