/* Runs and sleeps at known times, and prints what its own clocks measured. */
#include <stdio.h>
#include <string.h>
#include <time.h>

/* Built without optimisation, so that every function here has a frame. */
static double seconds_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The time in which spin() stood still for longer than from one sample to the next. */
static double stalled;

static void spin(double seconds) {
    const double sampling_period = 0.001;
    for (double now = seconds_on(CLOCK_MONOTONIC), end = now + seconds; now < end;) {
        for (volatile int i = 0; i < 20000; i++)
            continue;
        double due = now + sampling_period;
        now = seconds_on(CLOCK_MONOTONIC);
        if (now > due)
            stalled += now - due;
    }
}

static void nap(double seconds) {
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}

static void compute(void) {
    spin(0.03);
}

static void rest(void) {
    nap(0.07);
}

static void steady(void) {
    for (int i = 0; i < 25; i++) {
        spin(0.004);
        nap(0.016);
    }
}

static void spike(void) {
    spin(0.2);
}

/* Prints the spike's start and end: as timestamps of `perf record -k mono`, and then as dates. */
static void run_spike(void) {
    steady();
    double start = seconds_on(CLOCK_MONOTONIC), date = seconds_on(CLOCK_REALTIME);
    spike();
    double length = seconds_on(CLOCK_MONOTONIC) - start;
    steady();
    printf("%.6f %.6f %.6f %.6f\n", start, start + length, date, date + length);
}

static double time_of(void (*function)(void)) {
    double start = seconds_on(CLOCK_MONOTONIC);
    function();
    return seconds_on(CLOCK_MONOTONIC) - start;
}

/* Prints `FUNCTION MICROSECONDS [STALLED]`. The times come to about 300,000 and 700,000. */
static void run_cycles(void) {
    double computing = 0, resting = 0;
    for (int i = 0; i < 10; i++) {
        computing += time_of(compute);
        resting += time_of(rest);
    }
    printf("compute %.0f %.0f\nrest %.0f\n", computing * 1e6, stalled * 1e6, resting * 1e6);
}

int main(int count, char **arguments) {
    if (count > 1 && strcmp(arguments[1], "spike") == 0)
        run_spike();
    else
        run_cycles();
    return 0;
}
