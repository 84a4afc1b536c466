#include "lib/base/scan.h"

#include <string.h>

size_t scan_shared_portable(const char *a, const char *b, size_t size) {
    size_t at = 0;
    while (at + 16 <= size && memcmp(a + at, b + at, 16) == 0)
        at += 16;
    while (at < size && a[at] == b[at])
        at++;
    return at;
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

__attribute__((target("avx2"))) static size_t scan_shared_avx2(const char *a, const char *b,
                                                               size_t size) {
    size_t at = 0;
    for (; at + 32 <= size; at += 32) {
        uint32_t different = differences_in_32(a + at, b + at);
        if (different)
            return at + (size_t)__builtin_ctz(different);
    }
    return at + scan_shared_portable(a + at, b + at, size - at);
}
#endif

size_t scan_shared(const char *a, const char *b, size_t size) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return scan_shared_avx2(a, b, size);
#endif
    return scan_shared_portable(a, b, size);
}

uint64_t scan_differences(const char *a, const char *b) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return scan_differences_avx2(a, b);
#endif
    return scan_differences_portable(a, b);
}
