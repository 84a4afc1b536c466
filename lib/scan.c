#include "lib/scan.h"

#include <stdint.h>
#include <string.h>

size_t scan_shared_portable(const char *a, const char *b, size_t size) {
    size_t at = 0;
    while (at + 16 <= size && memcmp(a + at, b + at, 16) == 0)
        at += 16;
    while (at < size && a[at] == b[at])
        at++;
    return at;
}

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx2"))) static size_t scan_shared_avx2(const char *a, const char *b,
                                                               size_t size) {
    size_t at = 0;
    for (; at + 32 <= size; at += 32) {
        __m256i left = _mm256_loadu_si256((const void *)(a + at));
        __m256i right = _mm256_loadu_si256((const void *)(b + at));
        uint32_t different = ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(left, right));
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
