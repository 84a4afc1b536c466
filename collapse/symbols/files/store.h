/*
 * The folder that --save-symbols writes and --symfs reads. Its index holds the answer to each
 * question that naming asked: a file, or the reason why there was none. Repeating the answers gives
 * the same names without the inodes, processes and caches that first led to them.
 *
 * Files are named after their contents, so no path in a profile decides where one is written.
 */
#pragma once

#include "collapse/symbols/files/identity.h"
#include "lib/base/error.h"

struct symbol_store;

/* Sets *STORE to NULL if FOLDER has no index. */
MUST_CHECK struct error *symbol_store_open(struct symbol_store **store, const char *folder);

/* Makes FOLDER if need be. What it holds already is kept. */
MUST_CHECK struct error *symbol_store_create(struct symbol_store **store, const char *folder);

/* Writes the index, or returns the first failure to save a file. */
MUST_CHECK struct error *symbol_store_finish(struct symbol_store *store);
void symbol_store_destroy(struct symbol_store *store);

/* A digest of the text that states a question. */
uint64_t symbol_question(const char *format, ...) PRINTF_LIKE(1, 2);

/* The functions below do nothing if STORE is NULL. Any thread may call them. */

struct stored_answer {
    bool is_known;
    char *path;           /* NULL if there was no file. The caller frees it. */
    enum absence absence; /* If there was none. */
};

struct stored_answer symbol_store_find(struct symbol_store *store, uint64_t question);

/* Only the last part of PATH is used, to give the copy a name that people know. */
void symbol_store_add(struct symbol_store *store, uint64_t question, const char *path,
                      struct span contents);

/* A file that was saved for the same question stays. */
void symbol_store_add_absence(struct symbol_store *store, uint64_t question, enum absence absence);
