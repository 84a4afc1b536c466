/*
 * The one error convention. A function that can fail returns NULL, or an error that the caller
 * owns and must pass up or destroy. Only a program's main prints it.
 */
#pragma once

#include "lib/base/alloc.h"

#define MUST_CHECK __attribute__((warn_unused_result))

struct error {
    char *message;
};

MUST_CHECK NEVER_NULL struct error *error_create(const char *format, ...) PRINTF_LIKE(1, 2);
void error_destroy(struct error *error);

/* Puts "PREFIX: " before the message and returns the error. NULL passes through. */
MUST_CHECK struct error *error_prefix(struct error *error, const char *prefix);

/* Returns the error of CALL, if any, from a function that has nothing to clean up. */
#define TRY(call)                        \
    do {                                 \
        struct error *failure_ = (call); \
        if (failure_)                    \
            return failure_;             \
    } while (0)
