#include "flame/profile_input.h"

#include "lib/folded/load.h"

struct error *profile_input_read(struct graph *graph, struct flame_options *options,
                                 struct program *program) {
    bool wants_times =
        options->graph.timeline || (options->graph.flamechart && !options->graph.reverse);
    struct folded_reader reader = {
        .profile = &graph->profile,
        .header = &graph->header,
        .diff = options->diff      ? DIFF_ALWAYS
                : options->no_diff ? DIFF_NEVER
                                   : DIFF_DETECT,
        .parallelism = options->parallelism,
        .times = wants_times ? TIMES_IF_ANY : TIMES_DROP,
    };
    bool by_library =
        options->colors.palette >= 0 && palette_is_by_library(options->colors.palette);
    struct legend_entry legend[MOST_LEGEND_ENTRIES];
    const char *fold_options[5] = {0}, **next = fold_options;
    if (options->colors.palette >= 0 && palette_legend(options->colors.palette, legend))
        *next++ = "--tag";
    else if (by_library)
        *next++ = "--dso";
    if (wants_times)
        *next++ = "--timed";
    if (options->graph.flamechart)
        *next++ = "--flamechart";
    if (program->files.count == 1)
        *next = "--describe";
    struct load_options loading = {
        .needed = fold_options, .given = &program->fold_options, .messages = &program->messages};
    TRY(load_profiles(&reader, &program->files, loading, &graph->differential));
    TRY(filters_apply(program->filters, &graph->profile, &program->messages));
    if (by_library)
        options->colors.libraries = libraries_find(&graph->profile);
    if (by_library && !options->colors.libraries.count)
        messages_note(&program->messages, "no frame names its library, so --colors dso has nothing "
                                          "to show; make the text with fold --dso");
    return NULL;
}
