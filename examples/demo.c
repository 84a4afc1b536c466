/* A small program to profile: some arithmetic, some recursion and some system calls. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Keeps a function a frame of its own at any level of optimisation. */
#define FRAME __attribute__((noinline))

enum { NUMBERS = 20000 };

static inline int is_prime(unsigned number) {
    for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return number > 1;
}

FRAME static unsigned count_primes(unsigned limit) {
    volatile unsigned count = 0;
    for (unsigned number = 0; number < limit; number++) {
        count += (unsigned)is_prime(number);
        if (number % 10000 == 0)
            count += clock() < 0;
    }
    return count;
}

FRAME static void merge(unsigned *numbers, size_t half, size_t count, unsigned *spare) {
    for (size_t left = 0, right = half, at = 0; at < count; at++) {
        int take_left = right == count || (left < half && numbers[left] <= numbers[right]);
        spare[at] = numbers[take_left ? left++ : right++];
    }
    memcpy(numbers, spare, count * sizeof *numbers);
    __asm__ volatile("");
}

/* NOLINTNEXTLINE(misc-no-recursion): recursion is what this part of the graph shows. */
FRAME static void merge_sort(unsigned *numbers, size_t count, unsigned *spare) {
    if (count < 2)
        return;
    merge_sort(numbers, count / 2, spare);
    merge_sort(numbers + count / 2, count - count / 2, spare);
    merge(numbers, count / 2, count, spare);
    __asm__ volatile("");
}

FRAME static unsigned find_median(unsigned seed) {
    static unsigned numbers[NUMBERS], spare[NUMBERS];
    for (size_t i = 0; i < NUMBERS; i++)
        numbers[i] = seed = seed * 1103515245 + 12345;
    merge_sort(numbers, NUMBERS, spare);
    return numbers[NUMBERS / 2];
}

FRAME static unsigned read_noise(void) {
    static unsigned noise[NUMBERS * 4];
    int fd = open("/dev/urandom", O_RDONLY);
    ssize_t size = read(fd, noise, sizeof noise);
    close(fd);
    return size > 0 ? noise[0] : 0;
}

int main(int argc, char **argv) {
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 2;
    unsigned sum = 0;
    while ((double)clock() < seconds * CLOCKS_PER_SEC)
        sum += count_primes(NUMBERS + sum % 2) + find_median(sum) + read_noise();
    printf("%u\n", sum);
    return 0;
}
