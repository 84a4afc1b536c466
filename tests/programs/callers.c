/*
 * Leaves with no frame under every kind of caller. Build it with -O2 and frame pointers, once with
 * -DLIBRARY -shared, and once more linked to that.
 */
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

extern volatile long sink;
extern const char *volatile text;
long in_library(long n);
long library_leaf(long n);
long chosen(long n);
long calls_back(long (*function)(long), long n);

#ifdef LIBRARY
volatile long sink;
const char *volatile text;

APART long library_leaf(long n) {
    while (n--)
        sink++;
    return sink;
}

APART long in_library(long n) {
    for (long i = 0; i < n / 500; i++)
        sink += (long)strlen(text);
    return library_leaf(n) + 1;
}

APART long calls_back(long (*function)(long), long n) {
    return function(n) + 1;
}

APART static long choice(long n) {
    return library_leaf(n) + 2;
}

static void *choose(void) {
    return choice;
}

long chosen(long n) __attribute__((ifunc("choose")));
#else
APART long leaf(long n) {
    while (n--)
        sink++;
    return sink;
}

APART long other_leaf(long n) {
    while (n--)
        sink--;
    return sink;
}

APART long plain(long n) {
    return leaf(n) + 1;
}

APART long by_pointer(long n) {
    return leaf(n) + 2;
}

INLINED long inner(long n) {
    return leaf(n) * 3;
}

INLINED long left(long n) {
    return leaf(n) * 5;
}

INLINED long outer(long n) {
    long first = inner(n);
    return first + left(n);
}

APART long inlines_one(long n) {
    long first = inner(n);
    return first + other_leaf(n) + library_leaf(1);
}

APART long inlines_two(long n) {
    return outer(n) + 1;
}

APART long forwards(long n) {
    return plain(n + 1);
}

APART long forwards_to_leaf(long n) {
    return leaf(n + 1);
}

APART long forwards_to_library(long n) {
    return in_library(n + 1);
}

APART long works_then_forwards(long n) {
    sink += other_leaf(n);
    return plain(n);
}

APART long shares_then_forwards(long n) {
    sink += leaf(n);
    return plain(n);
}

long (*volatile pointer)(long) = by_pointer;

APART long works_then_jumps(long n) {
    sink += leaf(n);
    return pointer(n);
}

APART __attribute__((cold)) long rarely(long n) {
    while (n--)
        sink ^= n;
    return sink;
}

APART long has_cold_part(long n) {
    long result = leaf(n);
    if (n == sink + 1)
        result += rarely(n) * 7;
    return result + 1;
}

/* NOLINTNEXTLINE(misc-no-recursion): a call to itself is the case under test. */
APART long recurses(long n) {
    return n < 2 ? sink : recurses(n - 1) ^ (recurses(n - 2) + sink) * 3 ^ sink;
}

APART long top(long n) {
    long sum = plain(n) + inlines_one(n) + inlines_two(n) + forwards(n) + works_then_forwards(n);
    sum += has_cold_part(n) + in_library(n) + chosen(n) + forwards_to_library(n) + recurses(8);
    sum += calls_back(leaf, n);
    if (n < 0)
        sum += forwards_to_leaf(n) + shares_then_forwards(n) + works_then_jumps(n) + pointer(n);
    return sum + 1;
}

int main(int count, char **arguments) {
    static char letters[20000];
    text = memset(letters, 'a', sizeof letters - 1);
    for (long rounds = count > 1 ? atol(arguments[1]) : 1; rounds--;)
        sink += top(50000);
    return 0;
}
#endif
