/* Byte scans that the C library lacks. Each vector path is chosen at run time and has a twin. */
#pragma once

#include <stddef.h>

/* How many of the first SIZE bytes are equal before the first difference. */
size_t scan_shared(const char *a, const char *b, size_t size);
size_t scan_shared_portable(const char *a, const char *b, size_t size);
