#include "lib/folded/load.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/string_list.h"

enum { PROBE_SIZE = 64 << 10 };

static struct error *spawn_stackfold(const string_list *arguments, int output, pid_t *child) {
    char *self = MEMORY_CHECKED(realpath("/proc/self/exe", NULL));
    struct span folder = self ? span_between(self, span_basename(span_of(self)).data) : SPAN("");
    char *program = xasprintf("%.*sstackfold", SPAN_ARGS(folder));
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure || posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0)
        out_of_memory();
    /* If our parent left SIGCHLD ignored, waitpid could not get the child's status. */
    signal(SIGCHLD, SIG_DFL);
    failure = posix_spawn(child, program, &actions, NULL, (char *const *)arguments->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    struct error *error = failure
                              ? error_create("not folded text, and %s cannot be run to fold it: %s",
                                             program, strerror(failure))
                              : NULL;
    free(program);
    free(self);
    return error;
}

static string_list arguments_for(const char *path, const char *const *fold_options,
                                 const struct messages *messages) {
    const char *const last[] = {messages->quiet ? "--quiet" : NULL,
                                messages->strict ? "--strict" : NULL, "--header", "--", path};
    string_list arguments = {0};
    *VECTOR_PUSH(arguments) = "stackfold";
    for (; *fold_options; fold_options++)
        *VECTOR_PUSH(arguments) = *fold_options;
    for (size_t i = 0; i < ARRAY_SIZE(last); i++)
        if (last[i])
            *VECTOR_PUSH(arguments) = last[i];
    *VECTOR_PUSH(arguments) = NULL;
    return arguments;
}

static struct error *read_through_stackfold(struct folded_reader *reader, const char *path,
                                            const char *const *fold_options,
                                            struct messages *messages) {
    int ends[2], status = 0;
    pid_t child = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_create("cannot make a pipe: %s", strerror(errno));
    string_list arguments = arguments_for(path, fold_options, messages);
    struct error *error = error_prefix(spawn_stackfold(&arguments, ends[1], &child), path);
    free(arguments.items);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return error;
    }
    struct input input;
    input_adopt(&input, ends[0], path, messages);
    reader->diff = reader->diff == DIFF_ALWAYS ? DIFF_ALWAYS : DIFF_NEVER;
    error = input_close(&input, folded_read(reader, &input));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return error || !status ? error : error_create("%s: stackfold could not fold it", path);
}

struct error *load_profile(struct folded_reader *reader, const char *path,
                           const char *const *fold_options, struct messages *messages) {
    struct stat status;
    bool named = strcmp(path, "-") != 0 && stat(path, &status) == 0;
    if (named && S_ISDIR(status.st_mode))
        return read_through_stackfold(reader, path, fold_options, messages);
    struct input input;
    TRY(input_open(&input, path, messages));
    struct span start = input_peek(&input, PROBE_SIZE);
    bool is_folded = folded_recognise(start, start.size < PROBE_SIZE, NULL);
    /* What was read from a pipe cannot be read again by another program. */
    if (!is_folded && named && S_ISREG(status.st_mode)) {
        TRY(input_close(&input, NULL));
        return read_through_stackfold(reader, path, fold_options, messages);
    }
    if (!is_folded && span_find(start, '\0'))
        return input_close(&input, error_create("this is binary data, not folded text; name the "
                                                "file, or use `... | stackfold | %s`",
                                                messages->program));
    return input_close(&input, folded_read(reader, &input));
}
