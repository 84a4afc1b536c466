#pragma once

#include "lib/base/alloc.h"

/* The strings are borrowed. All zeros is an empty list; free() its items when done. */
typedef VECTOR(const char *) string_list;
