/* Allocation that cannot fail: running out of memory ends the program with a message. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Also for libraries that report a failed allocation of their own. */
_Noreturn void out_of_memory(void);

/* The one allocation that may fail, and then returns NULL and leaves the block. */
void *try_realloc(void *block, size_t size);

/* Asks for huge pages, as page faults are a large part of a short run. SIZE is a multiple of one.
 */
enum { HUGE_PAGE = 2 << 20 };
NEVER_NULL void *xmalloc_huge(size_t size);

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *block, size_t count, size_t size);
NEVER_NULL char *xstrndup(const char *text, size_t size);
NEVER_NULL char *xvasprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
NEVER_NULL char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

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
