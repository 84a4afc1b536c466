/*
 * Recursion 30 kB deep, from two callers with equal frames. Each works in a function of its own, so
 * a stack's leaf tells which root it should have.
 *
 *   deep sweep     works at every level on the way down
 *   deep scatter   works at one random level, and changes caller seldom
 *   deep flicker   the same, but changes caller on every call
 *   deep shallow   does not recurse
 */
#include <string.h>
#include <time.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noinline, noipa))
#endif

enum { LEVELS = 30, FRAME_SIZE = 1000 };

static volatile unsigned sink;
static int is_second, is_sweep;

static void spin(long microseconds) {
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (int i = 0; i < 20000; i++)
            sink++;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 <
             microseconds);
}

APART static void first_work(void) {
    spin(500);
    sink++;
}

APART static void second_work(void) {
    spin(500);
    sink--;
}

/* NOLINTNEXTLINE(misc-no-recursion): a deep stack is the point. */
APART static void descend(int levels) {
    volatile char frame[FRAME_SIZE];
    frame[0] = 0;
    if (is_sweep || !levels)
        (is_second ? second_work : first_work)();
    if (levels)
        descend(levels - 1);
    sink += (unsigned)frame[0];
}

APART static void first_caller(int levels) {
    descend(levels);
    sink++;
}

APART static void second_caller(int levels) {
    descend(levels);
    sink--;
}

int main(int argc, char **argv) {
    is_sweep = argc > 1 && strcmp(argv[1], "sweep") == 0;
    int calls = is_sweep ? 30 : 1200, run = argc > 1 && strcmp(argv[1], "scatter") == 0 ? 300 : 1;
    int is_shallow = argc > 1 && strcmp(argv[1], "shallow") == 0;
    for (unsigned call = 0, random = 1; call < (unsigned)calls; call++) {
        random = random * 1103515245 + 12345;
        is_second = (int)call / run % 2;
        (is_second ? second_caller : first_caller)(is_sweep     ? LEVELS
                                                   : is_shallow ? 0
                                                                : (int)(random >> 16) % LEVELS);
    }
    return 0;
}
