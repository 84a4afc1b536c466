/* Rests in two threads until its standard input ends. Any debugger may attach to it. */
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

static pthread_barrier_t started;

static inline __attribute__((always_inline)) void doze(void) {
    pthread_barrier_wait(&started);
    for (;;)
        pause();
}

static __attribute__((noinline)) void *await_job(void *unused) {
    (void)unused;
    doze();
    return NULL;
}

int main(void) {
    pthread_t thread;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    pthread_barrier_init(&started, NULL, 2);
    pthread_create(&thread, NULL, await_job, NULL);
    pthread_barrier_wait(&started);
    puts("ready");
    fflush(stdout);
    return getchar() != EOF;
}
