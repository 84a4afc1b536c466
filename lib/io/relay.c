#include "lib/io/relay.h"

#include <signal.h>
#include <unistd.h>

#include "lib/io/fd.h"

enum { SPLICE_SIZE = 1 << 20, COPY_SIZE = 4 << 10 };

static bool write_all(int fd, struct span rest) {
    while (rest.size) {
        ssize_t written = write(fd, rest.data, rest.size);
        if (written < 0 && errno != EINTR)
            return false;
        rest = span_skip(rest, written < 0 ? 0 : (size_t)written);
    }
    return true;
}

/* Returns false if the pipe's reader has gone, as an idle stream must then not be waited for. */
static bool await_bytes(const struct relay *relay) {
    struct pollfd ends[] = {{.fd = relay->from, .events = POLLIN}, {.fd = relay->to}};
    while (poll(ends, 2, -1) < 0 && errno == EINTR)
        continue;
    return !ends[1].revents;
}

/* Returns what read does. Some devices, such as terminals, cannot be spliced. */
static ssize_t pass_some(const struct relay *relay) {
    ssize_t size = splice(relay->from, NULL, relay->to, NULL, SPLICE_SIZE, 0);
    if (size >= 0 || errno != EINVAL)
        return size;
    char bytes[COPY_SIZE];
    size = read(relay->from, bytes, sizeof bytes);
    return size > 0 && !write_all(relay->to, span_between(bytes, bytes + size)) ? -1 : size;
}

static void *run(void *context) {
    struct relay *relay = context;
    /* A reader that stops early must end this thread, not the program. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    bool more = write_all(relay->to, relay->start) && relay->from >= 0;
    while (more && await_bytes(relay)) {
        ssize_t size = pass_some(relay);
        more = size > 0 || (size < 0 && fd_should_retry(relay->to, POLLOUT));
        if (!more && size < 0 && errno != EPIPE)
            relay->failure = errno;
    }
    close(relay->to);
    return NULL;
}

struct error *relay_start(struct relay *relay, struct span start, int from, int *read_end) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_create("cannot make a pipe: %s", strerror(errno));
    fd_widen_pipe(ends[1]);
    *relay = (struct relay){.start = start, .from = from, .to = ends[1]};
    int failure = pthread_create(&relay->thread, NULL, run, relay);
    if (failure) {
        close(ends[0]);
        close(ends[1]);
        return error_create("cannot start a thread: %s", strerror(failure));
    }
    *read_end = ends[0];
    return NULL;
}

int relay_finish(struct relay *relay) {
    pthread_join(relay->thread, NULL);
    return relay->failure;
}
