#include <unistd.h>

#include "collapse/fold.h"
#include "collapse/handover.h"
#include "collapse/load/loading_main.h"
#include "collapse/options.h"

static unsigned kept_of_inputs(const struct fold_settings *settings) {
    const struct load_options *load = &settings->load;
    if (settings->to != TO_FOLDED || load->selection.only_totals || load->symbols.lists_missing)
        return 0;
    return HOLDS_STACKS |
           (load->selection.keep_time || load->selection.slice > 0 ? HOLDS_TIMES : 0) |
           (settings->header ? HOLDS_HEADER : 0) | (load->describe ? HOLDS_ORIGIN : 0);
}

static struct error *fold(struct program *program, void *context) {
    const struct fold_settings *settings = context;
    if (!program->files.count && isatty(STDIN_FILENO) && access("perf.data", F_OK) == 0)
        *VECTOR_PUSH(program->files) = "perf.data";
    TRY(program_default_input(program));
    program->keeps = kept_of_inputs(settings);
    return fold_run(settings, &program->files, &program->output, &program->messages);
}

int main(int argc, char **argv) {
    struct span called = span_basename(span_of(argc ? argv[0] : ""));
    struct command command = fold_command;
    if (span_equal(called, SPAN("fold"))) {
        command.name = "fold";
        if (handover_is_wanted(argc, argv)) {
            struct messages messages;
            messages_init(&messages, command.name, stderr);
            return messages_finish(&messages, handover_run(argv));
        }
    }
    struct fold_settings settings = {.load = LOAD_DEFAULTS};
    settings.load.lists_itself = true;
    /* Baselines that were stored from the Perl tool hold mangled names. */
    settings.load.naming.no_demangle = span_equal(called, SPAN("stackcollapse-perf.pl"));
    bool is_jstack_alias = argc > 1 && strcmp(argv[1], ASK_FOR_JSTACK_SPELLINGS) == 0;
    if (is_jstack_alias)
        options_use_jstack_spellings(&command);
    return loading_main(&command, argc - is_jstack_alias, argv + is_jstack_alias, &settings, fold);
}
