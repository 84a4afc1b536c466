#include "collapse/readers/dumps/native_wait.h"

/* The names hold for any class, as libraries name their methods after the system's calls too. */
static const char *const WAITS[] = {
    /* For events. */
    ".epollWait", ".epoll_wait", ".poll", ".select", ".kevent", ".keventWait", ".keventPoll",
    ".port_get", ".port_getn", ".getQueuedCompletionStatus", ".GetQueuedCompletionStatus",
    ".ioUringEnter", ".eventFdRead",
    /* For the network. */
    ".accept", ".socketAccept", ".connect", ".socketConnect", ".pollConnect", ".checkConnect",
    ".socketRead", ".SocketDispatcher.read", ".SocketDispatcher.readv", ".DatagramDispatcher.read",
    ".DatagramDispatcher.readv", ".receive", ".receiveOrPeekData", ".socketReceiveOrPeekData",
    ".recv", ".recvfrom", ".recvmsg", "DatagramSocketImpl.peek", ".peekData", ".lookupAllHostAddr",
    ".getHostByAddr", ".isReachable",
    /* For a disk or a file's lock. */
    ".force", ".FileDescriptor.sync", ".fsync", "FileDispatcherImpl.lock",
    /* For time or other threads. */
    ".wait", ".park", ".sleep", ".sleepNanos", ".takeVirtualThreadListToUnblock", NULL};

/* These block on a pipe, a terminal, a full socket or a disk, and otherwise copy. */
static const char *const TRANSFERS[] = {".read",
                                        ".readBytes",
                                        ".readv",
                                        ".pread",
                                        ".write",
                                        ".writeBytes",
                                        ".writev",
                                        ".pwrite",
                                        ".socketWrite",
                                        ".send",
                                        ".transferTo",
                                        ".transferFrom",
                                        ".FileInputStream.open",
                                        ".FileOutputStream.open",
                                        NULL};

static bool ends_in_any(struct span method, const char *const *endings) {
    for (; *endings; endings++) {
        struct span ending = span_of(*endings);
        if (span_last(ending) == span_last(method) && span_ends(method, ending))
            return true;
    }
    return false;
}

bool native_wait_is_likely(struct span method, bool is_busy) {
    /* The JDK's `read0` is the native part of `read`. */
    while (is_digit(span_last(method)))
        method.size--;
    const char *dot = span_find_last(method, '.');
    return (dot && span_starts(span_between(dot, span_end(method)), SPAN(".waitFor"))) ||
           ends_in_any(method, WAITS) || (!is_busy && ends_in_any(method, TRANSFERS));
}
