/* Waits and writes by known amounts, and prints `FUNCTION MICROSECONDS` by its own clock. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Built without optimisation. The C library has no frame pointers, which hides its direct caller.
 */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void nap(long milliseconds) {
    clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){0, milliseconds * 1000000}, NULL);
}

static void call(int (*function)(pthread_mutex_t *)) {
    function(&mutex);
}

static void long_sleep(void) {
    nap(600);
}

static void short_sleep(void) {
    nap(200);
}

static void want_lock(void) {
    call(pthread_mutex_lock);
}

static void hold_lock(void) {
    nap(300);
    call(pthread_mutex_unlock);
}

static void spin(void) {
    for (long end = now() + 300000; now() < end;)
        continue;
}

static void timed(const char *name, void (*function)(void)) {
    long start = now();
    function();
    printf("%s %ld\n", name, now() - start);
}

static void *contender(void *unused) {
    timed("want_lock", want_lock);
    return unused;
}

static void *spinner(void *unused) {
    for (int i = 0; i < 5; i++)
        spin();
    return unused;
}

static int put(int fd, const char *text, size_t size) {
    return write(fd, text, size) != (ssize_t)size;
}

/* 12,345 bytes in all. */
static int write_bytes(void) {
    static const char text[1000] = "x, count: 0x99 count=77\nend";
    int fd = open("/dev/null", O_WRONLY), failed = 0;
    for (int i = 0; i < 12; i++)
        failed |= put(fd, text, sizeof text);
    return failed | put(fd, text, 345);
}

int main(int count, char **arguments) {
    const char *mode = count > 1 ? arguments[1] : "";
    pthread_t thread;
    if (strcmp(mode, "write") == 0)
        return write_bytes();
    if (strcmp(mode, "orphan") == 0 && pthread_create(&thread, NULL, spinner, NULL) == 0)
        pthread_exit(NULL);
    if (strcmp(mode, "lock") == 0) {
        call(pthread_mutex_lock);
        pthread_create(&thread, NULL, contender, NULL);
        hold_lock();
        return pthread_join(thread, NULL);
    }
    timed("long_sleep", long_sleep);
    spin();
    timed("short_sleep", short_sleep);
    return 0;
}
