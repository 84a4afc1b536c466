/* A service with an idle pool of threads, whose requests wait for a lock, a timer and a disk. */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noinline))

enum { POOL_SIZE = 8, REQUESTS = 10 };

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t pool_changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t cache_is_held;
static bool is_stopping;
static volatile int done;

NOT_INLINED static void *wait_for_job(void *unused) {
    pthread_mutex_lock(&pool_lock);
    while (!is_stopping)
        pthread_cond_wait(&pool_changed, &pool_lock);
    pthread_mutex_unlock(&pool_lock);
    return unused;
}

NOT_INLINED static void *refresh_cache(void *unused) {
    for (int i = 0; i < REQUESTS; i++) {
        pthread_mutex_lock(&cache_lock);
        pthread_barrier_wait(&cache_is_held);
        usleep(20000);
        pthread_mutex_unlock(&cache_lock);
        pthread_barrier_wait(&cache_is_held);
    }
    return unused;
}

NOT_INLINED static void look_up(void) {
    pthread_mutex_lock(&cache_lock);
    pthread_mutex_unlock(&cache_lock);
    done++;
}

NOT_INLINED static void back_off(void) {
    usleep(10000);
    done++;
}

NOT_INLINED static void write_journal(int fd) {
    static const char entry[1 << 18];
    done += write(fd, entry, sizeof entry) > 0 && fsync(fd) == 0;
}

int main(void) {
    pthread_t threads[POOL_SIZE + 1];
    int journal = open("journal", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pthread_barrier_init(&cache_is_held, NULL, 2);
    for (int i = 0; i <= POOL_SIZE; i++)
        pthread_create(&threads[i], NULL, i ? wait_for_job : refresh_cache, NULL);
    for (int i = 0; i < REQUESTS; i++) {
        pthread_barrier_wait(&cache_is_held);
        look_up();
        pthread_barrier_wait(&cache_is_held);
        back_off();
        write_journal(journal);
    }
    pthread_mutex_lock(&pool_lock);
    is_stopping = true;
    pthread_cond_broadcast(&pool_changed);
    pthread_mutex_unlock(&pool_lock);
    for (int i = 0; i <= POOL_SIZE; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
