#include "flame/svg/svg.h"
#include "flame/terminal.h"
#include "lib/cli/program.h"

static struct error *draw(struct graph *graph, struct program *program) {
    TRY(messages_check_strict(&program->messages));
    if (graph->settings->terminal) {
        terminal_add_graph(&program->output.buffer, graph);
        return NULL;
    }
    svg_add_graph(&program->output.buffer, graph);
    output_flush(&program->output);
    if (program->output.terminal)
        messages_note(&program->messages,
                      "that was an SVG; add `> graph.svg` to keep it, or --terminal to draw here");
    return palette_map_save(&graph->palette_map);
}

static struct error *flame(struct program *program, void *settings) {
    TRY(flame_settings_resolve(settings));
    TRY(program_default_input(program));
    struct graph graph;
    struct error *error = graph_init(&graph, settings, &program->files, &program->messages);
    flame_settings_adapt(settings, graph.header.unit);
    if (!error) {
        error = draw(&graph, program);
    } else if (!program->output.terminal && !graph.settings->terminal) {
        /* Whatever shows the file later should show why there is no graph. */
        svg_add_failure(&program->output.buffer, settings, error->message);
        output_flush(&program->output);
    }
    graph_deinit(&graph);
    return error;
}

int main(int argc, char **argv) {
    struct flame_settings settings;
    flame_settings_init(&settings);
    return program_main(&flame_command, argc, argv, &settings, flame);
}
