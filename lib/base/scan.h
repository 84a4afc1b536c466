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

/* The offset of the first newline that follows another, or SIZE if there is none. */
size_t scan_blank_line(const char *text, size_t size);
size_t scan_blank_line_portable(const char *text, size_t size);

enum { SCAN_DIGITS = 16 };

/* Reads sixteen hexadecimal digits. Returns false, and leaves *VALUE alone, if one is no digit. */
bool scan_hex(const char *digits, uint64_t *value);
bool scan_hex_portable(const char *digits, uint64_t *value);
