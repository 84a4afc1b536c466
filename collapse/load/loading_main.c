#include "collapse/load/loading_main.h"

#include <signal.h>
#include <unistd.h>

#include "lib/base/temporary.h"
#include "lib/io/overwrite.h"

/* These are global because a process has one main, and a signal handler uses the first. */
static const char *program_name;
static program_body *program_own_body;

/* Recordings, programs and libraries are mapped, not read, so this is how their shortening shows.
 */
static void on_bus_error(int number) {
    static const char message[] =
        ": a recording, program or library was shortened while it was being read; try again\n";
    (void)number;
    (void)!write(STDERR_FILENO, program_name, strlen(program_name));
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    temporary_remove_all();
    _exit(2);
}

static struct error *run(struct program *program, void *settings) {
    struct load_options *options = settings;
    options->filters.tags_differ = options->naming.as_printed;
    TRY(load_options_check(options));
    /* These count as inputs even if no frame turns out to need them. */
    overwrite_note_path(options->symbols.binary);
    overwrite_note_path(options->symbols.kallsyms);
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error}, NULL);
    if (!options->selection.only_totals || options->lists_itself)
        return program_own_body(program, settings);
    TRY(program_default_input(program));
    return profile_list(&program->output.buffer, options, &program->files, &program->messages);
}

int loading_main(const struct command *command, int argc, char **argv, void *settings,
                 program_body *body) {
    program_name = command->name;
    program_own_body = body;
    int status = program_main(command, argc, argv, settings, run);
    load_options_deinit(settings);
    return status;
}
