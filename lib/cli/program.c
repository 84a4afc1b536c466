#include "lib/cli/program.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/shell.h"
#include "lib/cli/help.h"
#include "lib/cli/interrupt.h"

/* A program that runs a command exits with this when it fails itself, as env and timeout do. */
enum { STATUS_OWN_FAILURE = 125 };

static struct error *describe(const struct command *command, const struct arguments *arguments) {
    struct output output;
    TRY(output_open(&output, NULL));
    if (arguments->help)
        help_add_summary(command, &output.buffer);
    else if (arguments->list_options)
        help_add_table(command, &output.buffer);
    else
        buffer_printf(&output.buffer, "%s (flamekit) %s\n", command->name, FLAMEKIT_VERSION);
    return output_close(&output, NULL);
}

/*
 * Opens /dev/null on each closed standard stream. Otherwise the next file to be opened would get
 * its descriptor, and with it the stream's text.
 */
static void hold_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static struct error *run(struct program *program, const char *output_path, program_body *body,
                         void *settings) {
    TRY(output_open(&program->output, output_path));
    if (program->output.target)
        overwrite_watch(output_path);
    struct error *error = body(program, settings);
    /* A warning means that something was lost. */
    unsigned keeps = program->messages.warnings ? 0 : program->keeps;
    return output_close(&program->output, error ? error : overwrite_check(keeps));
}

int program_main(const struct command *command, int argc, char **argv, void *settings,
                 program_body *body) {
    struct program program = {0};
    struct arguments arguments;
    alloc_init();
    hold_closed_streams();
    interrupt_outlast_on_pipes();
    messages_init(&program.messages, command->name, stderr);
    struct error *error = options_parse(command, argc, argv, settings, &arguments);
    program.files = arguments.files;
    program.shared_options = buffer_string(&arguments.shared_options);

    program.messages.quiet = arguments.quiet;
    program.messages.strict = arguments.strict;
    if (!error && (arguments.help || arguments.version || arguments.list_options))
        error = describe(command, &arguments);
    else if (!error)
        error = run(&program, arguments.output, body, settings);
    free(program.files.items);
    buffer_deinit(&arguments.shared_options);
    int status = messages_finish(&program.messages, error);
    if (!status)
        return program.status;
    return command->runs_command ? STATUS_OWN_FAILURE : status;
}

void program_add_input_words(const struct program *program, struct buffer *out) {
    buffer_add_string(out, program->shared_options);
    bool are_options_ended = false;
    for (size_t i = 0; i < program->files.count; i++) {
        const char *path = program->files.items[i];
        if (path[0] == '-' && path[1] && !are_options_ended) {
            buffer_add_string(out, " --");
            are_options_ended = true;
        }
        shell_add_word(out, span_of(path));
    }
}

struct error *program_default_input(struct program *program) {
    if (program->files.count)
        return NULL;
    if (isatty(STDIN_FILENO))
        return error_create("no input; name a file or pipe one in, or see %s --help",
                            program->messages.program);
    *VECTOR_PUSH(program->files) = "-";
    return NULL;
}
