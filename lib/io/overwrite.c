#include "lib/io/overwrite.h"

#include <stdatomic.h>

/* These are global because a run has one result, and files are opened in many places. */
static const char *watched_path;
static struct stat watched;
static atomic_uint watched_holds;

void overwrite_watch(const char *path) {
    watched_path = stat(path, &watched) == 0 && S_ISREG(watched.st_mode) ? path : NULL;
}

void overwrite_note_input(const struct stat *file, unsigned holds) {
    if (watched_path && file->st_dev == watched.st_dev && file->st_ino == watched.st_ino)
        atomic_fetch_or(&watched_holds, holds);
}

void overwrite_note_path(const char *path) {
    struct stat file;
    if (path && stat(path, &file) == 0)
        overwrite_note_input(&file, HOLDS_OTHER);
}

struct error *overwrite_check(unsigned keeps) {
    unsigned lost = watched_holds & ~keeps;
    if (!lost)
        return NULL;
    return error_create(
        "%s is also an input, and the result would destroy %s; give -o another file", watched_path,
        lost & (HOLDS_STACKS | HOLDS_OTHER) ? "it"
        : lost & HOLDS_TIMES                ? "its times"
        : lost & HOLDS_HEADER               ? "its header"
                                            : "its description");
}
