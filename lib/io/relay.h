/* A thread that passes a stream on through a pipe, so that another program can read it. */
#pragma once

#include <pthread.h>

#include "lib/base/error.h"
#include "lib/base/span.h"

struct relay {
    struct span start;
    int from;
    int to;
    int failure;
    pthread_t thread;
};

/*
 * Sets *READ_END to a pipe that gives START and then the rest of FROM, or only START if FROM is -1.
 * Both are borrowed until relay_finish. The caller closes *READ_END.
 */
MUST_CHECK struct error *relay_start(struct relay *relay, struct span start, int from,
                                     int *read_end);

/* Waits until the stream ends or the pipe has no reader. Returns the errno of a failed read, or 0.
 */
int relay_finish(struct relay *relay);
