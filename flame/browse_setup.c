#include "flame/browse_setup.h"

#include "flame/count_name.h"
#include "flame/model/values.h"

struct error *browse_setup_profile(struct graph *graph, const struct flame_options *options,
                                   struct messages *messages) {
    struct profile *profile = &graph->profile;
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

struct browse_options browse_setup_options(const struct graph *graph, struct flame_options *options,
                                           const struct program *program) {
    flame_options_choose_colors(options, graph);
    return (struct browse_options){
        .graph = &options->graph,
        .colors = &options->colors,
        .svg = &options->svg,
        .title = options->title_is_given ? options->svg.viewer.title : NULL,
        .source_folders = &options->source_folders,
        .inputs = &program->files,
        .messages = &program->messages,
        .code = options->load.code,
    };
}
