/*
 * A thread that tends the memory of a large section while another unpacks it. It has the output's
 * pages made ahead of time, which is otherwise a quarter of the wait. It also unmaps the input's
 * pages as they are read, so that the process never holds the section in both forms.
 *
 * libdeflate cannot pause or say how far it is. But it can only write in order, and the output
 * starts as zeros, so any other byte shows that it has come that far.
 */
#pragma once

#include <pthread.h>

#include "lib/base/span.h"

/* Set the first three members and zero the rest. */
struct pager {
    char *output; /* All zeros. */
    size_t output_size;
    struct span mapped_input; /* It must be mapped from a file, or else be empty. */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t passed; /* A deflate stream will neither write nor read this much of the output again. */
    bool has_thread;
    bool is_stopped;
};

/* Unpacking works the same if no thread can be started. */
void pager_start(struct pager *pager);

/* Says that the unpacking has ended. */
void pager_stop(struct pager *pager);

/* Call it after pager_stop, once no thread waits. */
void pager_deinit(struct pager *pager);

/* Waits until SIZE bytes are passed, and returns true, or until the unpacking has ended. */
bool pager_await(struct pager *pager, size_t size);

/* Gives back the memory of the first SIZE bytes, which are passed and will not be read again. */
void pager_release(const struct pager *pager, size_t size);
