#include "collapse/symbols/files/store.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/arena.h"
#include "lib/base/id_map.h"
#include "lib/base/sort.h"
#include "lib/io/files.h"

/* After the heading, each line is `QUESTION file NAME` or `QUESTION none REASON`. */
#define INDEX_NAME "flamekit-symbols"
#define INDEX_HEADING "flamekit symbols 1"

enum { LONGEST_NAME = 100 };

struct entry {
    uint64_t question;
    const char *name; /* NULL if there was no file. */
    enum absence absence;
};

struct symbol_store {
    const char *folder;
    pthread_mutex_t lock;
    struct id_map questions;
    VECTOR(struct entry) entries;
    struct arena text;
    struct error *failure;
};

void symbol_store_destroy(struct symbol_store *store) {
    if (!store)
        return;
    id_map_deinit(&store->questions);
    free(store->entries.items);
    arena_deinit(&store->text);
    error_destroy(store->failure);
    free(store);
}

uint64_t symbol_question(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    uint64_t digest = XXH3_64bits(text, strlen(text));
    free(text);
    return digest;
}

static bool is_safe_in_name(char c) {
    return is_letter(c) || is_digit(c) || c == '.' || c == '-' || c == '_' || c == '+';
}

static void put(struct symbol_store *store, uint64_t question, struct span name,
                enum absence absence) {
    struct entry *entry = ID_MAP_ITEM(&store->questions, store->entries, question);
    entry->question = question;
    entry->absence = absence;
    if (name.size)
        entry->name = arena_copy(&store->text, name.data, name.size);
}

static bool parse_entry(struct symbol_store *store, struct span line) {
    uint64_t question;
    if (!span_to_hex(span_cut(&line, ' '), &question))
        return false;
    if (span_eat(&line, SPAN("file ")) && line.size && span_all(line, is_safe_in_name)) {
        put(store, question, line, ABSENCE_NOT_FOUND);
        return true;
    }
    bool is_absence = span_eat(&line, SPAN("none "));
    for (enum absence absence = 0; is_absence && absence < ABSENCE_COUNT; absence++) {
        if (span_equal(line, span_of(absence_name(absence)))) {
            put(store, question, SPAN(""), absence);
            return true;
        }
    }
    return false;
}

static struct error *read_index(struct symbol_store *store, const char *path) {
    struct buffer text = {0};
    errno = EINVAL;
    bool readable = file_read_regular(path, &text);
    struct error *error = readable ? NULL : error_create("%s: %s", path, strerror(errno));
    struct span rest = buffer_span(&text);
    bool valid =
        span_eat(&rest, SPAN(INDEX_HEADING "\n")) && (!rest.size || span_last(rest) == '\n');
    while (valid && rest.size)
        valid = parse_entry(store, span_cut(&rest, '\n'));
    buffer_deinit(&text);
    if (readable && !valid)
        error = error_create("%s is damaged or from a later version; run --save-symbols again, "
                             "into a new folder",
                             path);
    return error;
}

static struct symbol_store *create(const char *folder) {
    struct symbol_store *store = xcalloc(1, sizeof *store);
    store->folder = folder;
    return store;
}

struct error *symbol_store_open(struct symbol_store **store, const char *folder) {
    char *path = xasprintf("%s/" INDEX_NAME, folder);
    *store = access(path, F_OK) == 0 ? create(folder) : NULL;
    struct error *error = *store ? read_index(*store, path) : NULL;
    free(path);
    return error;
}

struct error *symbol_store_create(struct symbol_store **store, const char *folder) {
    char *inside = xasprintf("%s/.", folder);
    bool usable = (mkdir(folder, 0777) == 0 || errno == EEXIST) && access(inside, W_OK) == 0;
    struct error *error =
        usable ? NULL : error_create("--save-symbols %s: %s", folder, strerror(errno));
    free(inside);
    TRY(error);
    TRY(symbol_store_open(store, folder));
    if (!*store)
        *store = create(folder);
    return NULL;
}

static bool write_and_close(int fd, struct span contents) {
    for (ssize_t done = 0; contents.size && done >= 0;) {
        done = write(fd, contents.data, contents.size);
        contents = span_skip(contents, (size_t)MAX(done, 0));
    }
    return close(fd) == 0 && !contents.size;
}

/* Like a recording, the copy is for its owner alone: kallsyms shows where the kernel is. */
static struct error *write_file(const struct symbol_store *store, const char *name,
                                struct span contents) {
    char *path = xasprintf("%s/%s", store->folder, name);
    char *temporary = xasprintf("%s/.unfinished-XXXXXX", store->folder);
    struct error *error = NULL;
    int fd = mkstemp(temporary);
    if (fd < 0 || !write_and_close(fd, contents) || rename(temporary, path) != 0)
        error = error_create("--save-symbols: cannot write %s: %s", path, strerror(errno));
    if (error && fd >= 0)
        unlink(temporary);
    free(temporary);
    free(path);
    return error;
}

struct error *symbol_store_finish(struct symbol_store *store) {
    struct error *error = store->failure;
    store->failure = NULL;
    TRY(error);
    size_t count = store->entries.count;
    struct entry *sorted = xcalloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = store->entries.items[i];
    sort_by_key(sorted, count, sizeof *sorted);
    struct buffer text = {0};
    buffer_add_string(&text, INDEX_HEADING "\n");
    for (const struct entry *entry = sorted; entry < sorted + count; entry++)
        buffer_printf(&text, "%016" PRIx64 " %s %s\n", entry->question,
                      entry->name ? "file" : "none",
                      entry->name ? entry->name : absence_name(entry->absence));
    error = write_file(store, INDEX_NAME, buffer_span(&text));
    buffer_deinit(&text);
    free(sorted);
    return error;
}

struct stored_answer symbol_store_find(struct symbol_store *store, uint64_t question) {
    if (!store)
        return (struct stored_answer){0};
    struct stored_answer answer = {0};
    pthread_mutex_lock(&store->lock);
    uint32_t at = id_map_find(&store->questions, question);
    if (at != NO_ID) {
        const struct entry *entry = &store->entries.items[at];
        answer.is_known = true;
        answer.path = entry->name ? xasprintf("%s/%s", store->folder, entry->name) : NULL;
        answer.absence = entry->name ? ABSENCE_NOT_FOUND : entry->absence;
    }
    pthread_mutex_unlock(&store->lock);
    return answer;
}

static bool has_copy(const struct symbol_store *store, const char *name, size_t size) {
    struct stat status;
    char *path = xasprintf("%s/%s", store->folder, name);
    bool found =
        lstat(path, &status) == 0 && S_ISREG(status.st_mode) && (uint64_t)status.st_size == size;
    free(path);
    return found;
}

void symbol_store_add(struct symbol_store *store, uint64_t question, const char *path,
                      struct span contents) {
    if (!store)
        return;
    char *name =
        xasprintf("%016" PRIx64 "-%.*s", (uint64_t)XXH3_64bits(contents.data, contents.size),
                  SPAN_ARGS(span_head(span_basename(span_of(path)), LONGEST_NAME)));
    for (char *at = name; *at; at++)
        if (!is_safe_in_name(*at))
            *at = '_';
    pthread_mutex_lock(&store->lock);
    if (!store->failure && !has_copy(store, name, contents.size))
        store->failure = write_file(store, name, contents);
    put(store, question, span_of(name), ABSENCE_NOT_FOUND);
    pthread_mutex_unlock(&store->lock);
    free(name);
}

void symbol_store_add_absence(struct symbol_store *store, uint64_t question, enum absence absence) {
    if (!store)
        return;
    pthread_mutex_lock(&store->lock);
    put(store, question, SPAN(""), absence);
    pthread_mutex_unlock(&store->lock);
}
