#include "lib/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/temporary.h"
#include "lib/io/fd.h"

enum { MOST_LINKS = 40 };

static void die_by(int number) {
    temporary_remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

/* Some libraries crash when memory runs out. A signal that is ignored or handled is left so. */
static void clean_up_on_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGABRT, SIGSEGV};
    struct sigaction current;
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        if (sigaction(numbers[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = die_by}, NULL);
}

static struct span folder_of(const char *path) {
    return span_between(path, span_basename(span_of(path)).data);
}

/* Follows links, even to a file that does not exist yet, as the shell's > does. */
static char *follow_links(const char *path) {
    char *current = xasprintf("%s", path), link[PATH_MAX];
    ssize_t size;
    for (int i = 0; i < MOST_LINKS && (size = readlink(current, link, sizeof link)) > 0; i++) {
        struct span folder = link[0] == '/' ? SPAN("") : folder_of(current);
        char *next = xasprintf("%.*s%.*s", SPAN_ARGS(folder), (int)size, link);
        free(current);
        current = next;
    }
    return current;
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int open_temporary(struct output *output, const struct stat *old) {
    if (old && access(output->target, W_OK) != 0)
        return -1;
    struct span folder = folder_of(output->target);
    clean_up_on_signals();
    int fd = temporary_create(folder.data, folder.size, &output->temporary);
    if (fd >= 0)
        fchmod(fd, old ? old->st_mode & 0777 : new_file_mode());
    return fd;
}

static bool is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static struct error *write_error(const struct output *output, int number) {
    return error_create("cannot write %s: %s", output->name, strerror(number));
}

struct error *output_open(struct output *output, const char *path) {
    *output = (struct output){.fd = STDOUT_FILENO, .name = "standard output"};
    /* A file size limit should be a failed write with a message. */
    signal(SIGXFSZ, SIG_IGN);
    if (!is_standard_output(path)) {
        struct stat old;
        bool exists = stat(path, &old) == 0;
        output->name = path;
        if (!exists && errno != ENOENT)
            return write_error(output, errno);
        if (exists && !S_ISREG(old.st_mode)) {
            output->fd = open(path, O_WRONLY | O_CLOEXEC);
        } else {
            output->target = follow_links(path);
            output->fd = open_temporary(output, exists ? &old : NULL);
        }
    }
    if (output->fd < 0) {
        struct error *error = write_error(output, errno);
        free(output->target);
        return error;
    }
    output->terminal = isatty(output->fd);
    fd_widen_pipe(output->fd);
    return NULL;
}

static void write_all(struct output *output, struct span rest) {
    while (rest.size && !output->failure) {
        ssize_t written = write(output->fd, rest.data, rest.size);
        if (written >= 0)
            rest = span_skip(rest, (size_t)written);
        else if (errno == EPIPE)
            die_by(SIGPIPE); /* End as a filter does, even if SIGPIPE is ignored. */
        if (written < 0 && !fd_should_retry(output->fd, POLLOUT))
            output->failure = errno;
    }
}

void output_flush(struct output *output) {
    write_all(output, buffer_span(&output->buffer));
    output->buffer.size = 0;
}

struct error *output_write(struct output *output, struct span text) {
    output_flush(output);
    write_all(output, text);
    return output->failure ? write_error(output, output->failure) : NULL;
}

struct error *output_close(struct output *output, struct error *error) {
    if (!error)
        output_flush(output);
    if (output->fd != STDOUT_FILENO && close(output->fd) != 0 && !output->failure)
        output->failure = errno;
    if (output->target) {
        if (!error && !output->failure && rename(output->temporary, output->target) != 0)
            output->failure = errno;
        if (error || output->failure)
            unlink(output->temporary);
        temporary_forget(output->temporary);
    }
    free(output->target);
    buffer_deinit(&output->buffer);
    return error || !output->failure ? error : write_error(output, output->failure);
}
