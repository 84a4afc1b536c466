/*
 * A heap with a steady leak, much churn and one burst of 60 ms, halfway through.
 *
 *     burst [ROUNDS [CHURN]]
 *
 * In each round (200), `leak` loses 4096 bytes, and `churn` takes and frees CHURN blocks (100) of
 * up to 1 KiB, one at a time. `burst` holds 64 blocks of 1 MiB. Nothing else allocates.
 */
#include <stdlib.h>
#include <unistd.h>

enum { LEAK_SIZE = 4096, BURST_BLOCKS = 64, BURST_SIZE = 1 << 20 };

/* A block that is stored here cannot be optimised away. */
static void *volatile seen;

__attribute__((noinline)) static void leak(void) {
    seen = malloc(LEAK_SIZE);
}

__attribute__((noinline)) static void churn(long blocks) {
    for (long i = 0; i < blocks; i++) {
        seen = malloc(16 * (size_t)(1 + i % 64));
        free(seen);
    }
}

__attribute__((noinline)) static void burst(void) {
    void *blocks[BURST_BLOCKS];
    for (int i = 0; i < BURST_BLOCKS; i++)
        seen = blocks[i] = malloc(BURST_SIZE);
    usleep(60000);
    for (int i = 0; i < BURST_BLOCKS; i++)
        free(blocks[i]);
}

int main(int argc, char **argv) {
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 200;
    long blocks = argc > 2 ? strtol(argv[2], NULL, 10) : 100;
    for (long round = 0; round < rounds; round++) {
        leak();
        churn(blocks);
        if (round == rounds / 2)
            burst();
        usleep(4000);
    }
    return 0;
}
