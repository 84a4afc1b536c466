#include "lib/base/temporary.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_FILES = 2 };

/* These are global because signal handlers read them. An empty path is a free slot. */
static char paths[MOST_FILES][PATH_MAX];
static void (*volatile undo_on_death)(void);

int temporary_create(const char *folder, size_t folder_size, char **path) {
    *path = paths[paths[0][0] != '\0'];
    snprintf(*path, PATH_MAX, "%.*s.flamekit-XXXXXX", (int)folder_size, folder);
    int fd = mkostemp(*path, O_CLOEXEC);
    if (fd < 0)
        temporary_forget(*path);
    return fd;
}

void temporary_forget(char *path) {
    path[0] = '\0';
}

void temporary_on_death(void (*undo)(void)) {
    undo_on_death = undo;
}

void temporary_remove_all(void) {
    void (*undo)(void) = undo_on_death;
    if (undo)
        undo();
    for (size_t i = 0; i < MOST_FILES; i++)
        if (paths[i][0])
            unlink(paths[i]);
}

const char *temporary_folder(void) {
    return getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
}

int temporary_create_unnamed(void) {
    char *path;
    if (asprintf(&path, "%s/flamekit-XXXXXX", temporary_folder()) < 0)
        return -1;
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    free(path);
    return fd;
}
