/* Spends three quarters of its time in heavy and one in light, both through an inlined call. */
#include <time.h>

static volatile long sink;

__attribute__((always_inline)) static inline void spin(long steps) {
    for (long i = 0; i < steps; i++)
        sink = sink * 3 / 7 + i;
}

__attribute__((noinline)) void heavy(void) {
    spin(1500000);
}

__attribute__((noinline)) void light(void) {
    spin(500000);
}

int main(void) {
    while (clock() < CLOCKS_PER_SEC) {
        heavy();
        light();
    }
    return 0;
}
