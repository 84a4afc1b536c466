/*
 * A thread that tends the memory of a large section while another unpacks it. It has the output's
 * pages made ahead of time, which is otherwise a quarter of the wait. It also unmaps the input's
 * pages as they are read, so that the process never holds the section in both forms.
 */
#pragma once

#include <pthread.h>

#include "lib/base/span.h"

/* Set the first three members and zero the rest. */
struct pager {
    char *output; /* It starts on a page. */
    size_t output_size;
    struct span mapped_input; /* It must be mapped from a file, or else be empty. */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    bool is_running;
};

/* Unpacking works the same if no thread can be started. */
void pager_start(struct pager *pager);

/* This may be called on a pager that was not started. */
void pager_stop(struct pager *pager);
