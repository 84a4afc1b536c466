/*
 * Byte scans that the C library lacks. Each vector version is chosen at run time, and has a
 * portable version that gives the same result.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How many of the first SIZE bytes are equal before the first difference. */
size_t scan_shared(const char *a, const char *b, size_t size);
size_t scan_shared_portable(const char *a, const char *b, size_t size);

/* The same from the last byte back, for the SIZE bytes that end at A and at B. */
size_t scan_shared_back(const char *a, const char *b, size_t size);
size_t scan_shared_back_portable(const char *a, const char *b, size_t size);

/*
 * Lists the offset after each newline of TEXT from FROM to before TO, and returns how many there
 * are. ENDS needs room for as many as there are bytes.
 */
size_t scan_line_ends(const char *text, size_t from, size_t to, uint32_t *ends);
size_t scan_line_ends_portable(const char *text, size_t from, size_t to, uint32_t *ends);

enum { SCAN_DIGITS = 16 };

/* Reads sixteen hexadecimal digits. Returns false, and leaves *VALUE alone, if one is no digit. */
bool scan_hex(const char *digits, uint64_t *value);
bool scan_hex_portable(const char *digits, uint64_t *value);
