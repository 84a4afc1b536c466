/* Fills a cache once, and then leaks half of what each request allocates. */
#include <stdlib.h>

enum { BLOCK = 4096, CACHE_BLOCKS = 2000, REQUESTS = 15000 };

/* Built without optimisation, so that no allocation is removed. */
static void *volatile kept;

static void fill_cache(void) {
    for (int i = 0; i < CACHE_BLOCKS; i++)
        kept = malloc(BLOCK);
}

static void remember_request(void) {
    kept = malloc(BLOCK);
}

static void answer_request(void) {
    kept = malloc(BLOCK);
    free(kept);
}

int main(void) {
    fill_cache();
    for (int i = 0; i < REQUESTS; i++) {
        remember_request();
        answer_request();
    }
    return 0;
}
