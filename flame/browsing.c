#include "flame/browsing.h"

#include "collapse/load/load.h"
#include "flame/browse/browse.h"
#include "flame/browse/screen.h"
#include "flame/count_name.h"
#include "flame/model/values.h"

static struct error *check_options(const struct flame_options *options) {
    const char *other = options->terminal             ? "--terminal"
                        : options->graph.timeline     ? "--timeline"
                        : options->graph.flamechart   ? "--flamechart"
                        : options->nameattr_path      ? "--nameattr"
                        : options->consistent_palette ? "--cp"
                                                      : NULL;
    return other ? error_create("--browse takes no %s; give one of them", other) : NULL;
}

static struct error *load(struct graph *graph, const struct flame_options *options,
                          struct program *program) {
    struct profile *profile = &graph->profile;
    struct messages *messages = &program->messages;
    TRY(profile_load(profile, &options->load, &program->files, messages));
    TRY(filters_apply(&options->load.filters, profile, messages));
    if (graph_has_several_values(graph))
        TRY(values_settle(graph, messages));
    if (!profile_total(profile, MAIN_COLUMN) &&
        !(profile->is_differential && profile_total(profile, BEFORE)))
        return error_create("no samples in the input; check the step that folded it");
    count_name_check(options->graph.count_name, graph_measure(graph)->unit, options->graph.factor,
                     messages);
    return messages_check_strict(messages);
}

static struct error *show(struct graph *graph, struct flame_options *options,
                          struct program *program) {
    flame_options_choose_colors(options, graph);
    return browse(&graph->profile,
                  &(struct browse_options){
                      .graph = &options->graph,
                      .colors = &options->colors,
                      .svg = &options->svg,
                      .title = options->title_is_given ? options->svg.viewer.title : NULL,
                      .source_folders = &options->source_folders,
                      .inputs = &program->files,
                      .messages = &program->messages,
                      .code = options->load.code,
                  });
}

struct error *browsing_run(struct program *program, struct flame_options *options) {
    TRY(check_options(options));
    TRY(screen_check(program->output.terminal));
    struct machine_code code = {0};
    struct graph graph;
    graph_init(&graph, &options->graph);
    options->load.facts = FACTS_WITH_LINES;
    options->load.code = &code;
    struct error *error = load(&graph, options, program);
    if (!error)
        error = show(&graph, options, program);
    options->load.code = NULL;
    graph_deinit(&graph);
    machine_code_deinit(&code);
    return error;
}
