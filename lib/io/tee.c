#include "lib/io/tee.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lib/io/fd.h"

enum {
    READ_SIZE = 256 << 10,
    /* The second reader may fall this far behind, as while it reads symbols, and delay no writer.
     */
    LARGEST_BACKLOG = 32 << 20,
    /* A writer of single samples would otherwise wake every thread for each. */
    SMALL_READ = 4 << 10,
    REST_MILLISECONDS = 10,
};

/* Returns false at the end, or if the first reader has gone. */
static bool await_bytes(const struct tee *tee) {
    struct pollfd ends[] = {{.fd = tee->from, .events = POLLIN}, {.fd = tee->to}};
    while (poll(ends, ARRAY_SIZE(ends), -1) < 0 && errno == EINTR)
        continue;
    return !ends[1].revents;
}

static bool give_first(const struct tee *tee, struct span rest) {
    while (rest.size) {
        ssize_t written = write(tee->to, rest.data, rest.size);
        if (written < 0 && errno != EINTR)
            return false;
        rest = span_skip(rest, (size_t)MAX(written, 0));
    }
    return true;
}

static void give_second(struct tee *tee, struct span bytes) {
    pthread_mutex_lock(&tee->lock);
    while (tee->backlog.size > LARGEST_BACKLOG && !tee->has_one_reader)
        pthread_cond_wait(&tee->changed, &tee->lock);
    if (!tee->has_one_reader)
        buffer_add(&tee->backlog, bytes);
    tee->bytes += bytes.size;
    pthread_cond_broadcast(&tee->changed);
    pthread_mutex_unlock(&tee->lock);
}

static void *copy(void *context) {
    struct tee *tee = context;
    char *room = xmalloc(READ_SIZE);
    int failure = 0;
    while (await_bytes(tee)) {
        ssize_t got = read(tee->from, room, READ_SIZE);
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        failure = got < 0 ? errno : 0;
        if (got <= 0 || !give_first(tee, (struct span){room, (size_t)got}))
            break;
        give_second(tee, (struct span){room, (size_t)got});
        if (got < SMALL_READ)
            poll(NULL, 0, REST_MILLISECONDS);
    }
    free(room);
    close(tee->from);
    close(tee->to);
    pthread_mutex_lock(&tee->lock);
    tee->failure = failure;
    tee->has_ended = true;
    pthread_cond_broadcast(&tee->changed);
    pthread_mutex_unlock(&tee->lock);
    return NULL;
}

struct error *tee_start(struct tee *tee, const char *path) {
    *tee = (struct tee){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    /* Opening a named pipe must not wait for its writer. */
    tee->from = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int ends[2];
    if (tee->from < 0 || pipe2(ends, O_CLOEXEC) != 0 || dup2(ends[0], STDIN_FILENO) < 0)
        return error_create("cannot read %s: %s", path, strerror(errno));
    close(ends[0]);
    tee->to = ends[1];
    fd_widen_pipe(tee->from);
    if (pthread_create(&tee->thread, NULL, copy, tee) != 0)
        out_of_memory();
    return NULL;
}

bool tee_read(struct tee *tee, char *to, size_t *size, double seconds) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    int64_t nanoseconds = end.tv_nsec + (int64_t)(MAX(seconds, 0) * 1e9);
    end = (struct timespec){end.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    pthread_mutex_lock(&tee->lock);
    while (!tee->backlog.size && !tee->has_ended &&
           pthread_cond_timedwait(&tee->changed, &tee->lock, &end) == 0)
        continue;
    struct span bytes = span_head(span_skip(buffer_span(&tee->backlog), tee->taken), *size);
    memcpy(to, bytes.data, *size = bytes.size);
    if ((tee->taken += bytes.size) == tee->backlog.size) {
        tee->backlog.size = tee->taken = 0;
        pthread_cond_broadcast(&tee->changed);
    }
    bool has_ended = tee->has_ended;
    pthread_mutex_unlock(&tee->lock);
    return !has_ended;
}

void tee_leave(struct tee *tee) {
    pthread_mutex_lock(&tee->lock);
    tee->has_one_reader = true;
    pthread_cond_broadcast(&tee->changed);
    pthread_mutex_unlock(&tee->lock);
}

uint64_t tee_bytes(struct tee *tee) {
    pthread_mutex_lock(&tee->lock);
    uint64_t bytes = tee->bytes;
    pthread_mutex_unlock(&tee->lock);
    return bytes;
}

void tee_stop(struct tee *tee) {
    tee_leave(tee);
    /* No other file may get the descriptor of standard input. */
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (dup2(nothing, STDIN_FILENO) < 0)
        close(STDIN_FILENO);
    if (nothing >= 0)
        close(nothing);
}

struct error *tee_finish(struct tee *tee) {
    pthread_join(tee->thread, NULL);
    buffer_deinit(&tee->backlog);
    return tee->failure ? error_create("cannot read the pipe: %s", strerror(tee->failure)) : NULL;
}
