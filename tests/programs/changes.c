/*
 * A program to compare with itself. Build it with -DVALIDATIONS=6, -DROUNDS=2, -DRENDER_COST=15 or
 * -Dparse=decode for a change. Its steps take set amounts of CPU time, in units of 50 microseconds,
 * so that a busy machine does not change them.
 */
#include <time.h>

#ifndef VALIDATIONS
#define VALIDATIONS 1
#endif
#ifndef ROUNDS
#define ROUNDS 1
#endif
#ifndef RENDER_COST
#define RENDER_COST 60
#endif

static volatile unsigned long sink;

static long cpu_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* Each step makes up for what the one before ran over. */
static long due;

#define STEP(name, cost)                                     \
    static void name(void) {                                 \
        for (due += (cost)*50000L; cpu_nanoseconds() < due;) \
            for (int i = 0; i < 20000; i++)                  \
                sink++;                                      \
    }

STEP(parse, 70)
STEP(render, RENDER_COST)
STEP(check_0, 3)
STEP(check_1, 3)
STEP(check_2, 3)
STEP(check_3, 3)
STEP(check_4, 3)
STEP(check_5, 3)
STEP(check_6, 3)
STEP(check_7, 3)
STEP(check_8, 3)
STEP(check_9, 3)

static void validate(void) {
    static void (*const checks[])(void) = {check_0, check_1, check_2, check_3, check_4,
                                           check_5, check_6, check_7, check_8, check_9};
    for (int i = 0; i < 10; i++)
        checks[i]();
}

static void handle(void) {
    parse();
    for (int i = 0; i < VALIDATIONS; i++)
        validate();
    render();
}

int main(void) {
    due = cpu_nanoseconds();
    for (int i = 0; i < 25 * ROUNDS; i++)
        handle();
    return 0;
}
