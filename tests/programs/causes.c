/* causes NAME [MILLISECONDS]: runs the function NAME, which has one plain fault, for that much CPU
 * time. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif
#define INLINED inline __attribute__((always_inline))

static volatile unsigned long sink;
static volatile size_t block_size = 1 << 16;
static char from[1 << 16], to[1 << 16];
static int null;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t spin_lock;

/* Work that counts as the caller's own. */
#define WORK(steps)                                       \
    for (unsigned long i = 0, x = sink; i < (steps); i++) \
    sink = x = x * x + i

APART static void checksum(void) {
    WORK(200000);
}

APART static void append_row(void) {
    for (int i = 0; i < 100; i++)
        sink += *(char *)memmove(to, from, block_size);
}

APART static void make_nodes(void) {
    static void *volatile nodes[1000];
    for (size_t i = 0; i < 1000; i++)
        nodes[i] = malloc(16 + i * 37 % 900);
    for (size_t i = 0; i < 1000; i++)
        free(nodes[i * 7 % 1000]);
    sink++;
}

APART static void find_key(void) {
    for (size_t i = 0; i < 100; i++)
        sink += !strcmp(from + i, from + i + 1);
}

APART static void format_row(void) {
    for (int i = 0; i < 500; i++)
        sink += (unsigned long)snprintf(to, sizeof to, "%d %f %s", i, i / 7.0, "row");
}

APART static void log_bytes(void) {
    for (int i = 0; i < 1000; i++)
        sink += (unsigned long)write(null, from, 1);
}

APART static void check_file(void) {
    for (int i = 0; i < 200; i++)
        sink += (unsigned long)access("/usr/lib/../bin/../lib/../bin/env", R_OK);
}

APART static void touch_pages(void) {
    size_t size = 1 << 20;
    volatile char *pages = mmap(0, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < size; i += 4096)
        pages[i] = 1;
    sink += (unsigned long)munmap((void *)pages, size);
}

/* The main thread holds both locks all the time, so these wait on any number of CPUs. */
APART static void take_mutex(void) {
    for (int i = 0; i < 100; i++)
        sink += (unsigned long)pthread_mutex_timedlock(&mutex, &(struct timespec){1, 0});
}

APART static void add_to_total(void) {
    sink += (unsigned long)pthread_spin_lock(&spin_lock);
}

/* NOLINTBEGIN(misc-no-recursion): it is the fault. */
APART static unsigned long fib(unsigned long n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2) + sink;
}

APART static void parse_list(int depth);
APART static void parse_value(int depth) {
    if (depth)
        parse_list(depth - 1);
    WORK(2000);
}
APART static void parse_list(int depth) {
    parse_value(depth);
    sink++;
}

APART static void descend(int depth) {
    if (depth)
        descend(depth - 1);
    WORK(100);
}

/* Its frames are too large for the copy of the stack that perf takes. */
APART static void big_frame(void) {
    volatile char frame[1 << 15];
    frame[0] = 1;
    checksum();
    sink += (unsigned long)frame[0];
}
/* NOLINTEND(misc-no-recursion) */

APART static void plain_recursion(void) {
    sink = fib(22);
}
APART static void mutual_recursion(void) {
    parse_value(30);
    sink++;
}
APART static void deep_recursion(void) {
    descend(2000);
    sink++;
}

static INLINED void mix(void) {
    WORK(3000);
}
APART static void hash(void) {
    WORK(3000);
}

#define EIGHT(each, n) \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define STEPS(each) EIGHT(each, 1) EIGHT(each, 2) EIGHT(each, 3)
#define DEFINE(n)                        \
    APART static void step##n(int how) { \
        if (how == 1)                    \
            mix();                       \
        if (how == 2)                    \
            hash();                      \
        WORK(3000);                      \
    }
#define CALL(n) step##n(how);
STEPS(DEFINE)

APART static void all_steps(int how) {
    STEPS(CALL) sink++;
}
APART static void flat(void) {
    all_steps(0);
    sink++;
}
APART static void inlined_helper(void) {
    all_steps(1);
    sink++;
}
APART static void called_helper(void) {
    all_steps(2);
    sink++;
}

/* clang-format off */
#define CAUSES(each)                                                                               \
    each(checksum) each(append_row) each(make_nodes) each(find_key) each(format_row)               \
    each(log_bytes) each(check_file) each(touch_pages) each(take_mutex) each(add_to_total)       \
    each(plain_recursion) each(mutual_recursion) each(deep_recursion) each(big_frame)              \
    each(flat) each(inlined_helper) each(called_helper)
/* clang-format on */
#define REPEAT(cause)                 \
    while (chosen(name, #cause))      \
        for (int i = 0; i < 100; i++) \
            cause();

APART static int chosen(const char *name, const char *cause) {
    return strcmp(name, cause) == 0;
}

APART static void *worker(void *name) {
    CAUSES(REPEAT)
    _exit(2);
}

int main(int count, char **arguments) {
    null = open("/dev/null", O_WRONLY);
    memset(from, 'a', sizeof from - 1);
    pthread_spin_init(&spin_lock, 0);
    pthread_spin_lock(&spin_lock);
    pthread_mutex_lock(&mutex);
    pthread_t thread;
    if (count < 2 || pthread_create(&thread, NULL, worker, arguments[1]) != 0)
        return 2;
    long limit = (count > 2 ? strtol(arguments[2], NULL, 10) : 200) * (CLOCKS_PER_SEC / 1000);
    while (clock() < limit)
        usleep((useconds_t)(limit / 20));
    _exit(0);
}
