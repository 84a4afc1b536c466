/* Allocation that cannot fail: running out of memory ends the program with a message. */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Call it once, before any thread starts. */
void alloc_init(void);

/* Ends the program. Call it also when a library reports a failed allocation of its own. */
__attribute__((noreturn)) void out_of_memory(void);

/*
 * Yields the result of a call into a library, or ends the program if an allocation failed during
 * it. This is for libraries whose result does not tell that from "not found" or "bad input":
 * regexec, libelf, libdw and libtraceevent. Only the errno that malloc leaves shows it.
 */
#define MEMORY_CHECKED(call)                 \
    ({                                       \
        errno = 0;                           \
        __auto_type checked_result = (call); \
        exit_if_allocation_failed();         \
        checked_result;                      \
    })

/* The same check after several calls. Set errno to 0 before the first of them. */
static inline void exit_if_allocation_failed(void) {
    if (errno == ENOMEM)
        out_of_memory();
}

enum { HUGE_PAGE = 2 << 20 };

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *block, size_t count, size_t size);
NEVER_NULL char *xstrndup(const char *text, size_t size);
NEVER_NULL char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

/* Starts to load memory that will be needed soon. Any address will do. */
static inline void prefetch(const void *address) {
    __builtin_prefetch(address);
    /* Without this, gcc removes the calls of a function that does nothing but prefetch. */
    __asm__ volatile("");
}

/* A growable array of TYPE. All zeros is an empty one; free() its items when done. */
#define VECTOR(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Makes room for TOTAL items in all. Pointers into the vector do not survive it. */
#define VECTOR_RESERVE(vector, total)                                             \
    ((vector).items = vector_reserve((vector).items, &(vector).capacity, (total), \
                                     sizeof(__typeof__(*(vector).items))))

/* Appends an item and yields its address, for the caller to fill. */
#define VECTOR_PUSH(vector) \
    (VECTOR_RESERVE(vector, (vector).count + 1), &(vector).items[(vector).count++])

#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])

NEVER_NULL void *vector_grow(void *items, size_t *capacity, size_t total, size_t item_size);

static inline void *vector_reserve(void *items, size_t *capacity, size_t total, size_t item_size) {
    return items && total <= *capacity ? items : vector_grow(items, capacity, total, item_size);
}
