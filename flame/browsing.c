#include "flame/browsing.h"

#include "collapse/load/follow.h"
#include "collapse/load/load.h"
#include "flame/browse/screen.h"
#include "flame/browse_setup.h"
#include "flame/live.h"

static struct error *check_options(const struct flame_options *options) {
    const char *other = options->terminal             ? "--terminal"
                        : options->graph.timeline     ? "--timeline"
                        : options->graph.flamechart   ? "--flamechart"
                        : options->nameattr_path      ? "--nameattr"
                        : options->consistent_palette ? "--cp"
                                                      : NULL;
    return other ? error_create("--browse takes no %s; give one of them", other) : NULL;
}

static struct error *browse_files(struct program *program, struct flame_options *options) {
    struct graph graph;
    graph_init(&graph, &options->graph);
    struct error *error =
        profile_load(&graph.profile, &options->load, &program->files, &program->messages);
    if (!error)
        error = browse_setup_profile(&graph, options, &program->messages);
    if (!error) {
        struct browse_options shown = browse_setup_options(&graph, options, program);
        error = browse(&graph.profile, &shown);
    }
    graph_deinit(&graph);
    return error;
}

struct error *browsing_run(struct program *program, struct flame_options *options) {
    TRY(check_options(options));
    TRY(screen_check(program->output.terminal));
    struct machine_code code = {0};
    options->load.facts = FACTS_WITH_LINES;
    options->load.code = &code;
    struct error *error = follow_is_possible(&program->files) ? live_run(program, options)
                                                              : browse_files(program, options);
    options->load.code = NULL;
    machine_code_deinit(&code);
    return error;
}
