#include "collapse/symbols/dwarf/pager.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/alloc.h"

enum {
    STEP = HUGE_PAGE,
    MADE_AHEAD = 6 * STEP,
    PROBED_BYTES = 4096,
    /* Far more than the 32 kB that deflate looks back, and the 64 kB that it may copy at once. */
    MARGIN = 1 << 20,
    PAUSE_NANOSECONDS = 4 * 1000 * 1000,
    SECOND = 1000 * 1000 * 1000,
};

/* Gives the advice for the pieces of the size UNIT that lie wholly within BYTES. */
static void advise(struct span bytes, size_t unit, int advice) {
    size_t before = -(uintptr_t)bytes.data % unit;
    if (bytes.size > before)
        madvise((char *)bytes.data + before, (bytes.size - before) / unit * unit, advice);
}

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* A page that is still needed is mapped again from the page cache when it is next read. */
static void unmap_input(const struct pager *pager) {
    advise(pager->mapped_input, page_size(), MADV_DONTNEED);
}

/* This reads what another thread is writing, on purpose. */
__attribute__((no_sanitize("thread"))) static bool has_reached(const struct pager *pager,
                                                               size_t offset) {
    for (size_t at = offset; at < MIN(offset + PROBED_BYTES, pager->output_size); at++)
        if (__atomic_load_n(&pager->output[at], __ATOMIC_ACQUIRE))
            return true;
    return false;
}

/*
 * Replacing a zero with a zero makes a page, and loses nothing that the other thread writes there.
 * MADV_POPULATE_WRITE would keep every other thread from mapping memory meanwhile.
 */
__attribute__((no_sanitize("thread"))) static void make_pages(const struct pager *pager,
                                                              size_t offset) {
    size_t end = MIN(offset + STEP, pager->output_size);
    for (size_t at = offset, page = page_size(); at < end; at += page)
        __sync_bool_compare_and_swap((volatile char *)&pager->output[at], 0, 0);
}

/* Tells those who wait how far the output has come. Returns false once the pager is stopped. */
static bool report_and_pause(struct pager *pager, size_t reached) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + PAUSE_NANOSECONDS) / SECOND;
    end.tv_nsec = (end.tv_nsec + PAUSE_NANOSECONDS) % SECOND;
    pthread_mutex_lock(&pager->lock);
    pager->passed = reached - MIN(reached, MARGIN);
    pthread_cond_broadcast(&pager->changed);
    if (!pager->is_stopped)
        pthread_cond_timedwait(&pager->changed, &pager->lock, &end);
    bool is_running = !pager->is_stopped;
    pthread_mutex_unlock(&pager->lock);
    return is_running;
}

static void *run(void *context) {
    struct pager *pager = context;
    size_t reached = 0, made = 0;
    do {
        for (size_t at = reached + STEP; at < MIN(reached + MADE_AHEAD, pager->output_size);
             at += STEP) {
            for (; made <= at; made += STEP)
                make_pages(pager, made);
            reached = has_reached(pager, at) ? at : reached;
        }
        unmap_input(pager);
    } while (report_and_pause(pager, reached));
    unmap_input(pager);
    return NULL;
}

void pager_start(struct pager *pager) {
    pthread_mutex_init(&pager->lock, NULL);
    pthread_cond_init(&pager->changed, NULL);
    pager->has_thread = pthread_create(&pager->thread, NULL, run, pager) == 0;
}

void pager_stop(struct pager *pager) {
    pthread_mutex_lock(&pager->lock);
    pager->is_stopped = true;
    pthread_cond_broadcast(&pager->changed);
    pthread_mutex_unlock(&pager->lock);
}

void pager_deinit(struct pager *pager) {
    if (pager->has_thread)
        pthread_join(pager->thread, NULL);
    pthread_cond_destroy(&pager->changed);
    pthread_mutex_destroy(&pager->lock);
}

bool pager_await(struct pager *pager, size_t size) {
    pthread_mutex_lock(&pager->lock);
    while (pager->passed < size && !pager->is_stopped)
        pthread_cond_wait(&pager->changed, &pager->lock);
    bool is_passed = pager->passed >= size;
    pthread_mutex_unlock(&pager->lock);
    return is_passed;
}

void pager_release(const struct pager *pager, size_t size) {
    advise((struct span){pager->output, size}, HUGE_PAGE, MADV_DONTNEED);
}
