#include <signal.h>
#include <unistd.h>

#include "collapse/fold.h"
#include "collapse/handover.h"
#include "collapse/options.h"
#include "lib/base/temporary.h"
#include "lib/cli/program.h"
#include "lib/folded/fold_child.h"
#include "lib/io/overwrite.h"
#include "lib/profile/frame_facts.h"

/* Programs and libraries are mapped, not read, so this is how their shortening shows. */
static void on_bus_error(int number) {
    static const char message[] =
        "stackfold: a program or library was shortened while its symbols were being read; "
        "fold again\n";
    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    temporary_remove_all();
    _exit(2);
}

static struct error *fold(struct program *program, void *context) {
    struct fold_settings *settings = context;
    settings->filters.tags_differ = settings->naming.as_printed;
    if (!program->files.count && isatty(STDIN_FILENO) && access("perf.data", F_OK) == 0)
        *VECTOR_PUSH(program->files) = "perf.data";
    TRY(fold_settings_check(settings));
    TRY(program_default_input(program));
    /* These count as inputs even if no frame turns out to need them. */
    overwrite_note_path(settings->symbols.binary);
    overwrite_note_path(settings->symbols.kallsyms);
    program->writes_folded_text = settings->to == TO_FOLDED && !settings->selection.only_totals &&
                                  !settings->symbols.lists_missing;
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error}, NULL);
    return fold_run(settings, &program->files, &program->output, &program->messages);
}

/* Returns how many arguments the parent's request for facts takes up. */
static int take_request(struct fold_settings *settings, int argc, char **argv) {
    if (!settings->is_child || argc < 2)
        return 0;
    settings->sends_lines = strcmp(argv[1], ASK_FOR_LINES) == 0;
    settings->sends_only_libraries = strcmp(argv[1], ASK_FOR_ONLY_LIBRARIES) == 0;
    settings->naming.sends_facts = settings->sends_lines || settings->sends_only_libraries ||
                                   strcmp(argv[1], ASK_FOR_LIBRARIES) == 0;
    return settings->naming.sends_facts;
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
    struct fold_settings settings;
    fold_settings_init(&settings);
    settings.is_child = fold_child_join_parent();
    /* Baselines that were stored from the Perl tool hold mangled names. */
    settings.naming.no_demangle = span_equal(called, SPAN("stackcollapse-perf.pl"));
    int taken = take_request(&settings, argc, argv);
    if (argc > 1 && strcmp(argv[1], ASK_FOR_JSTACK_SPELLINGS) == 0) {
        options_use_jstack_spellings(&command);
        taken = 1;
    }
    int status = program_main(&command, argc - taken, argv + taken, &settings, fold);
    fold_settings_deinit(&settings);
    return status;
}
