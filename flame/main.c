#include <stdlib.h>

#include "collapse/load/loading_main.h"
#include "flame/browsing.h"
#include "flame/chart/captions.h"
#include "flame/chart/chart_svg.h"
#include "flame/chart/input_order.h"
#include "flame/count_name.h"
#include "flame/model/doubts.h"
#include "flame/model/values.h"
#include "flame/options.h"
#include "flame/terminal_chart.h"
#include "flame/terminal_curve.h"
#include "lib/cli/program.h"
#include "lib/io/overwrite.h"

/* All that flame reads. */
struct inputs {
    struct graph graph;
    struct facts facts;
    struct chart chart;       /* It has lanes for --flamechart or --timeline on input with times. */
    const char *order_caveat; /* Why a chart's order is not that of time, or NULL. */
    struct buffer doubts;
    struct nameattr nameattr;
    struct palette_map palette_map;
};

static struct error *build_chart(struct inputs *inputs, struct program *program) {
    struct graph *graph = &inputs->graph;
    if (graph_measure(graph)->moment.kind)
        return error_create("what a heap holds has no flame chart; give --timeline in place of "
                            "--flamechart to see it over time");
    if (!graph->profile.runs.options.keep_time || graph->profile.is_differential) {
        inputs->order_caveat = input_order_caveat(&graph->profile);
        if (inputs->order_caveat)
            messages_note(&program->messages, "%s", inputs->order_caveat);
        return graph_build(graph);
    }
    /* The page is that of a timeline, and only opens with another view. */
    graph->options.flamechart = false;
    graph->options.timeline = graph->has_time_axis = true;
    TRY(graph_build(graph));
    chart_init(&inputs->chart, graph, program->files.count == 1);
    chart_expand(&inputs->chart);
    struct buffer caveats = {0};
    captions_add_caveats(&caveats, &inputs->chart);
    for (struct span rest = buffer_span(&caveats); rest.size;) {
        struct span line = span_cut(&rest, '\n');
        messages_note(&program->messages, "%.*s", SPAN_ARGS(line));
    }
    buffer_deinit(&caveats);
    return NULL;
}

static struct error *build(struct inputs *inputs, const struct flame_options *options,
                           struct program *program) {
    struct graph *graph = &inputs->graph;
    if (options->graph.flamechart)
        return build_chart(inputs, program);
    TRY(graph_build(graph));
    if (options->graph.timeline && !options->graph.reverse && !options->terminal &&
        !graph_has_curve(graph))
        chart_init(&inputs->chart, graph, program->files.count == 1);
    return NULL;
}

static struct error *find_hot_lines(struct inputs *inputs, const struct flame_options *options,
                                    struct program *program) {
    const struct graph *graph = &inputs->graph;
    if (graph->profile.is_differential)
        return error_create("a differential has no hot lines; leave out --source, or give it one "
                            "profile");
    if (graph_measure(graph)->moment.kind == MOMENT_EVERY)
        return error_create("--source shows one moment of a heap; leave it out, or give --at in "
                            "place of --timeline");
    return hot_lines_find(&inputs->facts.listings, &graph->profile, &options->source_folders,
                          &program->files, &program->messages);
}

/* Recursion is merged last, as that loses the lines of the outer calls. */
static struct error *filter(struct inputs *inputs, const struct flame_options *options,
                            struct program *program) {
    struct graph *graph = &inputs->graph;
    struct filters first = options->load.filters;
    const struct filters last = {.recursion = first.recursion, .tags_differ = first.tags_differ};
    first.recursion = false;
    first.spares_waits = graph->profile.runs.options.keep_time;
    if (first.hide.count || first.renames.count)
        TRY(graph_keep_waits(graph));
    TRY(filters_apply(&first, &graph->profile, &program->messages));
    if (graph_has_several_values(graph))
        TRY(values_settle(graph, &program->messages));
    if (options->source_folders.count)
        TRY(find_hot_lines(inputs, options, program));
    return filters_apply(&last, &graph->profile, &program->messages);
}

static bool shows_findings(const struct graph *graph, const struct flame_options *options) {
    return !options->terminal && !graph->profile.is_differential;
}

/* A package may depend on hidden facts, so this comes before those are taken out. */
static void find_packages(struct color_options *colors, const struct profile *profile,
                          struct messages *messages) {
    if (!profile->is_differential)
        libraries_init(&colors->packages, profile, true);
    if (colors->by_package && !colors->packages.count && !profile->is_differential)
        messages_note(
            messages,
            "no frame names its package or library, so --colors package has "
            "nothing to show; give flame the recording, or make the text with fold --dso");
    colors->by_package &= colors->packages.count > 0;
}

static struct error *load(struct inputs *inputs, struct flame_options *options,
                          struct program *program) {
    struct messages *messages = &program->messages;
    struct graph *graph = &inputs->graph;
    if (options->nameattr_path)
        TRY(nameattr_load(&inputs->nameattr, options->nameattr_path, messages));
    if (options->consistent_palette)
        TRY(palette_map_load(&inputs->palette_map, messages));
    size_t earlier_doubts = messages->doubts.count;
    TRY(profile_load(&graph->profile, &options->load, &program->files, messages));
    doubts_describe(&inputs->doubts, messages, earlier_doubts, program->files.count > 1);
    TRY(filter(inputs, options, program));
    struct profile loaded = graph->profile;
    if (shows_findings(graph, options))
        loaded.workers = facts_start(&inputs->facts, graph, messages);
    find_packages(&options->colors, &loaded, messages);
    facts_separate(&inputs->facts, graph);
    if (options->colors.palette >= 0 && palette_is_by_library(options->colors.palette)) {
        libraries_init(&options->colors.libraries, &graph->profile, false);
        if (!options->colors.libraries.count)
            messages_note(messages, "no frame names its library, so --colors dso has nothing to "
                                    "show; make the text with fold --dso");
    }
    TRY(build(inputs, options, program));
    count_name_check(options->graph.count_name, graph_measure(graph)->unit, options->graph.factor,
                     messages);
    if (options->graph.total && options->graph.total < profile_total(&graph->profile, MAIN_COLUMN))
        messages_note(messages, "ignored --total %s, as the counts add up to more",
                      options->total_text);
    return NULL;
}

static void draw_in_terminal(const struct inputs *inputs, const struct flame_options *options,
                             struct buffer *out) {
    const struct terminal_options terminal = {
        .title = options->svg.viewer.title,
        .subtitle =
            options->svg.viewer.subtitle ? options->svg.viewer.subtitle : inputs->order_caveat,
        .columns = options->svg.layout.width,
        .colors = options->colors,
    };
    if (graph_has_curve(&inputs->graph))
        terminal_curve_add(out, &terminal, &inputs->graph);
    if (inputs->chart.lanes.count)
        terminal_chart_add(out, &terminal, &inputs->chart);
    else
        terminal_add_graph(out, &terminal, &inputs->graph);
}

/* Without --title, the headings tell what the input says of itself. */
static void draw_as_svg(struct inputs *inputs, const struct frame_style *style,
                        const struct flame_options *options, struct buffer *out) {
    const struct graph *graph = &inputs->graph;
    struct svg_options svg = options->svg;
    struct buffer title = {0}, origin = {0};
    buffer_add_string(&title, svg.viewer.title);
    if (!options->title_is_given) {
        const char *event = graph_measure(graph)->event;
        svg.viewer.title_start = svg.viewer.title;
        buffer_add_string(&title, event ? ": " : "");
        event_format(&title, span_of(event ? event : ""));
        moment_describe(&graph_measure(graph)->moment, &title);
        origin_describe(&graph->profile.origin, &origin);
    }
    if (options->graph.flamechart && !inputs->chart.lanes.count)
        buffer_printf(&origin, "%s%s", origin.size ? "; " : "",
                      inputs->order_caveat ? inputs->order_caveat
                                           : "in the input's order, with no time axis");
    svg.viewer.doubts = buffer_span(&inputs->doubts);
    svg.viewer.facts = &inputs->facts;
    svg.viewer.title = buffer_string(&title);
    svg.viewer.origin = buffer_string(&origin);
    if (inputs->chart.lanes.count)
        chart_svg_add(out, &svg, &inputs->chart, style, graph->has_time_axis);
    else
        svg_add_graph(out, &svg, graph, style, NULL);
    buffer_deinit(&title);
    buffer_deinit(&origin);
}

static struct error *draw(struct inputs *inputs, const struct flame_options *options,
                          struct program *program) {
    TRY(messages_check_strict(&program->messages));
    /* Drawing may write palette.map, so a run that will be refused must end before it. */
    TRY(overwrite_check(false));
    if (options->terminal) {
        draw_in_terminal(inputs, options, &program->output.buffer);
        return NULL;
    }
    const struct frame_style style = {
        .colors = &options->colors,
        .nameattr = &inputs->nameattr,
        .palette_map = options->consistent_palette ? &inputs->palette_map : NULL,
    };
    draw_as_svg(inputs, &style, options, &program->output.buffer);
    output_flush(&program->output);
    if (program->output.terminal)
        messages_note(&program->messages,
                      "that was an SVG; add `> graph.svg` to keep it, or --terminal to draw here");
    return palette_map_save(&inputs->palette_map);
}

static struct error *flame(struct program *program, void *context) {
    struct flame_options *options = context;
    TRY(flame_options_resolve(options));
    TRY(program_default_input(program));
    if (options->browse)
        return browsing_run(program, options);
    struct inputs inputs = {0};
    graph_init(&inputs.graph, &options->graph);
    struct error *error = load(&inputs, options, program);
    flame_options_choose_colors(options, &inputs.graph);
    if (!error) {
        error = draw(&inputs, options, program);
    } else if (!program->output.terminal && !options->terminal) {
        /* Whatever shows the file later should show why there is no graph. */
        svg_add_failure(&program->output.buffer, &options->svg, error->message);
        output_flush(&program->output);
    }
    chart_deinit(&inputs.chart);
    facts_deinit(&inputs.facts);
    graph_deinit(&inputs.graph);
    libraries_deinit(&options->colors.libraries);
    libraries_deinit(&options->colors.packages);
    buffer_deinit(&inputs.doubts);
    nameattr_deinit(&inputs.nameattr);
    palette_map_deinit(&inputs.palette_map);
    return error;
}

int main(int argc, char **argv) {
    struct flame_options options;
    flame_options_init(&options);
    /* Scripts parse flamegraph.pl's titles, and expect its word. */
    if (argc && span_equal(span_basename(span_of(argv[0])), SPAN("flamegraph.pl")))
        options.graph.default_count_name = "samples";
    int status = loading_main(&flame_command, argc, argv, &options, flame);
    free(options.source_folders.items);
    return status;
}
