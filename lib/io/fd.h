/* What reading and writing file descriptors have in common. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>

/* After a failed read or write: whether to try again. Waits for EVENT on a non-blocking FD. */
static inline bool fd_should_retry(int fd, short event) {
    if (errno == EAGAIN)
        return poll(&(struct pollfd){.fd = fd, .events = event}, 1, -1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

/* With the default 64 KiB, the two ends of a pipe spend their time waking each other. */
static inline void fd_widen_pipe(int fd) {
    fcntl(fd, F_SETPIPE_SZ, 1 << 20);
}
