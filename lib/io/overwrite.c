#include "lib/io/overwrite.h"

#include <stdatomic.h>

/* These are global because a run has one result, and files are opened in many places. */
static const char *watched_path;
static struct stat watched;
static atomic_bool was_read_as_folded_text, was_read_otherwise;

void overwrite_watch(const char *path) {
    watched_path = stat(path, &watched) == 0 && S_ISREG(watched.st_mode) ? path : NULL;
}

void overwrite_note_input(const struct stat *file, bool is_folded_text) {
    if (watched_path && file->st_dev == watched.st_dev && file->st_ino == watched.st_ino)
        atomic_store(is_folded_text ? &was_read_as_folded_text : &was_read_otherwise, true);
}

void overwrite_note_path(const char *path) {
    struct stat file;
    if (path && stat(path, &file) == 0)
        overwrite_note_input(&file, false);
}

struct error *overwrite_check(bool writes_folded_text) {
    if (!was_read_otherwise && (!was_read_as_folded_text || writes_folded_text))
        return NULL;
    return error_create(
        "%s is also an input, and the result would destroy it; give -o another file", watched_path);
}
