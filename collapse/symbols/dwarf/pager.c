#include "collapse/symbols/dwarf/pager.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "lib/base/alloc.h"

enum {
    POPULATE_WRITE = 23, /* MADV_POPULATE_WRITE, which older headers lack. */
    OUTPUT_STEP = 4 * HUGE_PAGE,
    PAUSE_NANOSECONDS = 20 * 1000 * 1000,
    SECOND = 1000 * 1000 * 1000,
};

/* A page that is still needed is mapped again from the page cache when it is next read. */
static void unmap_input(const struct pager *pager) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct span input = pager->mapped_input;
    size_t before_page = -(uintptr_t)input.data % page;
    if (input.size > before_page)
        madvise((char *)input.data + before_page, (input.size - before_page) / page * page,
                MADV_DONTNEED);
}

/* Returns false once the pager is stopped. */
static bool pause_for(struct pager *pager, long nanoseconds) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + nanoseconds) / SECOND;
    end.tv_nsec = (end.tv_nsec + nanoseconds) % SECOND;
    pthread_mutex_lock(&pager->lock);
    if (pager->is_running && nanoseconds)
        pthread_cond_timedwait(&pager->stopped, &pager->lock, &end);
    bool is_running = pager->is_running;
    pthread_mutex_unlock(&pager->lock);
    return is_running;
}

static void *run(void *context) {
    struct pager *pager = context;
    size_t made = 0;
    while (pause_for(pager, made < pager->output_size ? 0 : PAUSE_NANOSECONDS)) {
        size_t step = MIN(pager->output_size - made, OUTPUT_STEP);
        madvise(pager->output + made, step, POPULATE_WRITE);
        made += step;
        unmap_input(pager);
    }
    unmap_input(pager);
    return NULL;
}

void pager_start(struct pager *pager) {
    pthread_mutex_init(&pager->lock, NULL);
    pthread_cond_init(&pager->stopped, NULL);
    pager->is_running = true;
    if (pthread_create(&pager->thread, NULL, run, pager) != 0)
        pager->is_running = false;
}

void pager_stop(struct pager *pager) {
    if (!pager->is_running)
        return;
    pthread_mutex_lock(&pager->lock);
    pager->is_running = false;
    pthread_cond_signal(&pager->stopped);
    pthread_mutex_unlock(&pager->lock);
    pthread_join(pager->thread, NULL);
    pthread_cond_destroy(&pager->stopped);
    pthread_mutex_destroy(&pager->lock);
}
