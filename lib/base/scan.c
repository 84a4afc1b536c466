#include "lib/base/scan.h"

#include <ctype.h>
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

size_t scan_line_ends_portable(const char *text, size_t from, size_t to, uint32_t *ends) {
    size_t count = 0;
    for (const char *newline; from < to && (newline = memchr(text + from, '\n', to - from));) {
        from = (size_t)(newline + 1 - text);
        ends[count++] = (uint32_t)from;
    }
    return count;
}

bool scan_hex_portable(const char *digits, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t at = 0; at < SCAN_DIGITS; at++) {
        int digit = (unsigned char)digits[at];
        if (!isxdigit(digit))
            return false;
        sum = sum << 4 | (uint64_t)(isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10);
    }
    *value = sum;
    return true;
}

#ifdef __x86_64__
#include <immintrin.h>

/* Sets each byte that is below LIMIT. */
static __m128i bytes_below(__m128i bytes, char limit) {
    return _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8((char)(limit - 1))), bytes);
}

static bool scan_hex_sse2(const char *digits, uint64_t *value) {
    __m128i bytes = _mm_loadu_si128((const void *)digits);
    __m128i from_0 = _mm_sub_epi8(bytes, _mm_set1_epi8('0'));
    __m128i from_a = _mm_sub_epi8(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), _mm_set1_epi8('a'));
    if (_mm_movemask_epi8(_mm_or_si128(bytes_below(from_0, 10), bytes_below(from_a, 6))) != 0xffff)
        return false;
    /* Of the two ways to read a byte, the wrong one gives more than 15. */
    __m128i values = _mm_min_epu8(from_0, _mm_add_epi8(from_a, _mm_set1_epi8(10)));
    __m128i pairs = _mm_srli_epi16(_mm_or_si128(_mm_slli_epi16(values, 12), values), 8);
    *value = be64toh((uint64_t)_mm_cvtsi128_si64(_mm_packus_epi16(pairs, pairs)));
    return true;
}

__attribute__((target("avx2"))) static inline uint32_t differences_in_32(const char *a,
                                                                         const char *b) {
    __m256i left = _mm256_loadu_si256((const void *)a), right = _mm256_loadu_si256((const void *)b);
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(left, right));
}

__attribute__((target("avx2"))) static inline uint64_t newlines_in_32(const char *text) {
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)text), _mm256_set1_epi8('\n')));
}

/* Few blocks have more than two newlines. So two are always written, which needs no branch. */
__attribute__((target("avx2,bmi,popcnt"))) static size_t
scan_line_ends_avx2(const char *text, size_t at, size_t to, uint32_t *ends) {
    uint32_t *next = ends;
    for (; at + 64 <= to; at += 64) {
        uint64_t bits = newlines_in_32(text + at) | newlines_in_32(text + at + 32) << 32;
        size_t count = (size_t)__builtin_popcountll(bits);
        next[0] = (uint32_t)(at + 1 + _tzcnt_u64(bits));
        next[1] = (uint32_t)(at + 1 + _tzcnt_u64(bits &= bits - 1));
        for (size_t i = 2; __builtin_expect(i < count, 0); i++)
            next[i] = (uint32_t)(at + 1 + _tzcnt_u64(bits &= bits - 1));
        next += count;
    }
    return (size_t)(next - ends) + scan_line_ends_portable(text, at, to, next);
}

__attribute__((target("avx2"))) static inline bool are_128_equal(const char *a, const char *b) {
    __m256i different = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (int at = 0; at < 128; at += 32)
        different |=
            _mm256_loadu_si256((const void *)(a + at)) ^ _mm256_loadu_si256((const void *)(b + at));
    return _mm256_testz_si256(different, different);
}

/* These two need 32 bytes at least. Their last comparison overlaps the one before. */
__attribute__((target("avx2"))) static size_t scan_shared_avx2(const char *a, const char *b,
                                                               size_t size) {
    size_t at = 0;
    uint32_t different;
    while (at + 128 + 32 <= size && are_128_equal(a + at, b + at))
        at += 128;
    while (!(different = differences_in_32(a + at, b + at)) && at != size - 32)
        at = at + 64 < size ? at + 32 : size - 32;
    return different ? at + (size_t)__builtin_ctz(different) : size;
}

__attribute__((target("avx2"))) static size_t scan_shared_back_avx2(const char *a, const char *b,
                                                                    size_t size) {
    size_t back = 32;
    uint32_t different;
    while (back + 128 <= size && are_128_equal(a - back - 96, b - back - 96))
        back += 128;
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

size_t scan_line_ends(const char *text, size_t from, size_t to, uint32_t *ends) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        return scan_line_ends_avx2(text, from, to, ends);
#endif
    return scan_line_ends_portable(text, from, to, ends);
}

bool scan_hex(const char *digits, uint64_t *value) {
#ifdef __x86_64__
    return scan_hex_sse2(digits, value);
#else
    return scan_hex_portable(digits, value);
#endif
}
