/* What the module tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "collapse/fold.h"
#include "lib/base/buffer.h"
#include "lib/base/error.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)

void assert_span_equal(struct span actual, const char *expected);
void assert_no_error(struct error *error);

/* Checks that there is an error whose message holds PART, and destroys it. */
void assert_error(struct error *error, const char *part);

/* A seeded generator, so that a failure repeats. */
uint64_t random_next(uint64_t *state);
size_t random_below(uint64_t *state, size_t limit);
void random_bytes(uint64_t *state, struct buffer *out, size_t size);

#define RANDOM_ITEM(state, array) ((array)[random_below(state, ARRAY_SIZE(array))])

/* A file in memory, with a path that lasts until it is closed. */
struct memory_file {
    int fd;
    char path[32];
};

void memory_file_open(struct memory_file *file, struct span contents);
void memory_file_close(struct memory_file *file);

/* All that a run of fold gives. */
struct fold_result {
    struct buffer output;
    char *messages;
    int status;
};

/* Runs fold on the bytes in this process. SETTINGS may be NULL. */
struct fold_result run_fold(struct span input, const struct fold_settings *settings);
void fold_result_deinit(struct fold_result *result);

/* Checks the output, and that the messages hold MESSAGE or, if it is NULL, no warning. */
void assert_folds(struct span input, const struct fold_settings *settings, const char *output,
                  const char *message);
