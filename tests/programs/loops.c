/* One function whose first loop takes nine tenths of its time. */
static inline __attribute__((always_inline)) unsigned long mix(unsigned long sum, unsigned long i) {
    return (sum ^ i) * 6364136223846793005UL / 7;
}

__attribute__((noinline)) unsigned long split(unsigned long sum, unsigned long count) {
    for (unsigned long i = 0; i < 9 * count; i++) /* heavy */
        sum = mix(sum, i);                        /* heavy */
    for (unsigned long i = 0; i < count; i++)     /* light */
        sum = mix(sum, i);                        /* light */
    return sum;
}

int main(void) {
    volatile unsigned long sum = 1, count = 400000;
    for (int round = 0; round < 40; round++)
        sum = split(sum, count); /* call */
    return 0;
}
