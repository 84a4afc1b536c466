#include "lib/base/scan.h"

#include <endian.h>
#include <string.h>

size_t scan_shared_portable(const char *a, const char *b, size_t size) {
    size_t at = 0;
    while (at + 16 <= size && memcmp(a + at, b + at, 16) == 0)
        at += 16;
    while (at < size && a[at] == b[at])
        at++;
    return at;
}

/* The bits that differ in the eight bytes before A and B. The last byte's are the highest. */
static uint64_t differences_before(const char *a, const char *b) {
    uint64_t left, right;
    memcpy(&left, a - sizeof left, sizeof left);
    memcpy(&right, b - sizeof right, sizeof right);
    return le64toh(left ^ right);
}

size_t scan_shared_back_portable(const char *a, const char *b, size_t size) {
    enum { WORD = sizeof(uint64_t), STEP = 4 * WORD };
    size_t back = 0;
    while (back + STEP <= size && memcmp(a - back - STEP, b - back - STEP, STEP) == 0)
        back += STEP;
    for (; back + WORD <= size; back += WORD) {
        uint64_t differences = differences_before(a - back, b - back);
        if (differences)
            return back + (size_t)__builtin_clzll(differences) / 8;
    }
    while (back < size && *(a - back - 1) == *(b - back - 1))
        back++;
    return back;
}

uint64_t scan_differences_portable(const char *a, const char *b) {
    uint64_t different = 0;
    for (int word = 0; word < SCAN_BLOCK; word += 8)
        if (memcmp(a + word, b + word, 8) != 0)
            for (int at = word; at < word + 8; at++)
                different |= (uint64_t)(a[at] != b[at]) << at;
    return different;
}

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx2"))) static inline uint32_t differences_in_32(const char *a,
                                                                         const char *b) {
    __m256i left = _mm256_loadu_si256((const void *)a), right = _mm256_loadu_si256((const void *)b);
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(left, right));
}

__attribute__((target("avx2"))) static uint64_t scan_differences_avx2(const char *a,
                                                                      const char *b) {
    return differences_in_32(a, b) | (uint64_t)differences_in_32(a + 32, b + 32) << 32;
}

/* These two need 32 bytes at least. Their last comparison overlaps the one before. */
__attribute__((target("avx2"))) static size_t scan_shared_avx2(const char *a, const char *b,
                                                               size_t size) {
    size_t at = 0;
    uint32_t different;
    while (!(different = differences_in_32(a + at, b + at)) && at != size - 32)
        at = at + 64 < size ? at + 32 : size - 32;
    return different ? at + (size_t)__builtin_ctz(different) : size;
}

__attribute__((target("avx2"))) static size_t scan_shared_back_avx2(const char *a, const char *b,
                                                                    size_t size) {
    size_t back = 32;
    uint32_t different;
    while (!(different = differences_in_32(a - back, b - back)) && back != size)
        back = back + 32 < size ? back + 32 : size;
    return different ? back - 32 + (size_t)__builtin_clz(different) : size;
}
#endif

size_t scan_shared(const char *a, const char *b, size_t size) {
#ifdef __x86_64__
    if (size >= 32 && __builtin_cpu_supports("avx2"))
        return scan_shared_avx2(a, b, size);
#endif
    return scan_shared_portable(a, b, size);
}

size_t scan_shared_back(const char *a, const char *b, size_t size) {
#ifdef __x86_64__
    if (size >= 32 && __builtin_cpu_supports("avx2"))
        return scan_shared_back_avx2(a, b, size);
#endif
    return scan_shared_back_portable(a, b, size);
}

uint64_t scan_differences(const char *a, const char *b) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return scan_differences_avx2(a, b);
#endif
    return scan_differences_portable(a, b);
}
