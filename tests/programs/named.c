/*
 * Spins in functions whose names start with NAME, so that two builds can be told apart. Given a
 * file, it also runs generated code, writes a JIT map for it, creates that file and waits.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifndef NAME
#define NAME plain
#endif
#define JOIN(a, b) a##b
#define NAMED(a, b) JOIN(a, b)
#define QUOTE(a) #a
#define TEXT(a) QUOTE(a)

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void NAMED(NAME, _inlined)(void) {
    for (int i = 0; i < 30000000; i++)
        sink += 3;
}

static __attribute__((noinline)) void NAMED(NAME, _spin)(void) {
    NAMED(NAME, _inlined)();
    sink++;
}

static __attribute__((noinline)) void NAMED(NAME, _clock)(void) {
    struct timespec now;
    for (int i = 0; i < 500000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

/* It refers to nothing outside itself, so a copy of it runs anywhere. */
static __attribute__((noinline)) void count_down(volatile long *left) {
    while (*left > 0)
        *left -= 1;
}

static int run_generated_code(void) {
    enum { SIZE = 128 };
    char path[32];
    char *code =
        mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    if (code == MAP_FAILED || !map)
        return 1;
    memcpy(code, (const void *)count_down, SIZE);
    __builtin___clear_cache(code, code + SIZE);
    fprintf(map, "%lx %x %s_generated\n", (unsigned long)code, SIZE, TEXT(NAME));
    volatile long left = 50000000;
    ((void (*)(volatile long *))code)(&left);
    return fclose(map);
}

int main(int argc, char **argv) {
    NAMED(NAME, _spin)();
    NAMED(NAME, _clock)();
    if (argc < 2)
        return 0;
    if (run_generated_code() != 0 || !fopen(argv[1], "w"))
        return 1;
    sleep(60);
    return 0;
}
