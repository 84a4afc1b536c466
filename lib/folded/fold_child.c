#include "lib/folded/fold_child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/string_list.h"
#include "lib/io/input.h"
#include "lib/io/overwrite.h"

/* The environment variables in which the parent names its input, and the file it will replace. */
#define INPUT_VARIABLE "FLAMEKIT_PARENT_INPUT"
#define OUTPUT_VARIABLE "FLAMEKIT_PARENT_OUTPUT"

static string_list arguments_for(const struct fold_request *request) {
    const char *const last[] = {request->messages->quiet ? "--quiet" : NULL,
                                request->messages->strict ? "--strict" : NULL,
                                request->no_diff ? "--no-diff" : NULL,
                                "--header",
                                "--",
                                request->path ? request->path : "-"};
    string_list arguments = {0};
    *VECTOR_PUSH(arguments) = "stackfold";
    for (const char *const *option = request->options; *option; option++)
        *VECTOR_PUSH(arguments) = *option;
    for (size_t i = 0; i < request->given_options->count; i++)
        *VECTOR_PUSH(arguments) = request->given_options->items[i];
    for (size_t i = 0; i < ARRAY_SIZE(last); i++)
        if (last[i])
            *VECTOR_PUSH(arguments) = last[i];
    *VECTOR_PUSH(arguments) = NULL;
    return arguments;
}

/* Returns an errno, or 0. */
static int spawn(const char *program, const struct fold_request *request, int output,
                 pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    const char *replaced = overwrite_watched_path();
    if (posix_spawn_file_actions_init(&actions) != 0 || posix_spawnattr_init(&attributes) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0 ||
        (!request->path &&
         posix_spawn_file_actions_adddup2(&actions, request->descriptor, STDIN_FILENO) != 0) ||
        setenv(INPUT_VARIABLE, request->name, 1) != 0 ||
        setenv(OUTPUT_VARIABLE, replaced ? replaced : "", 1) != 0)
        out_of_memory();
    /* Only the parent decides what Ctrl-C means. If it ends, so does the child. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    /* If our parent left SIGCHLD ignored, waitpid could not get the child's status. */
    signal(SIGCHLD, SIG_DFL);
    string_list arguments = arguments_for(request);
    int failure =
        posix_spawn(child, program, &actions, &attributes, (char *const *)arguments.items, environ);
    free(arguments.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

struct error *fold_child_start(const struct fold_request *request, pid_t *child, int *output) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_create("cannot make a pipe: %s", strerror(errno));
    char *self = MEMORY_CHECKED(realpath("/proc/self/exe", NULL));
    struct span folder = self ? span_between(self, span_basename(span_of(self)).data) : SPAN("");
    char *program = xasprintf("%.*sstackfold", SPAN_ARGS(folder));
    int failure = spawn(program, request, ends[1], child);
    struct error *error = NULL;
    close(ends[1]);
    *output = ends[0];
    if (failure) {
        close(ends[0]);
        error = error_create("not folded text, and %s cannot be run to fold it: %s", program,
                             strerror(failure));
    }
    free(program);
    free(self);
    return error;
}

bool fold_child_wait(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return !status;
}

bool fold_child_join_parent(void) {
    const char *input = getenv(INPUT_VARIABLE), *output = getenv(OUTPUT_VARIABLE);
    if (!input || !output)
        return false;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    input_name_standard(input);
    overwrite_watch(output);
    return true;
}
