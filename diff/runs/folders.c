#include "diff/runs/folders.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lib/base/buffer.h"

/* `perf record --threads` writes one recording as a folder, with the files data and data.0. */
static bool is_folder_of_runs(const char *path) {
    struct stat status;
    char *header = xasprintf("%s/data", path), *first = xasprintf("%s/data.0", path),
         *kcore = xasprintf("%s/kcore_dir", path);
    bool is_recording =
        stat(header, &status) == 0 && (stat(first, &status) == 0 || stat(kcore, &status) == 0);
    free(header);
    free(first);
    free(kcore);
    return !is_recording && strcmp(path, "-") != 0 && stat(path, &status) == 0 &&
           S_ISDIR(status.st_mode);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* perf renames the file that it replaces to NAME.old, and editors leave NAME~. */
static bool is_backup(struct span name) {
    return span_ends(name, SPAN(".old")) || span_ends(name, SPAN("~"));
}

struct error *folder_list_runs(string_list *runs, const char *path, struct arena *arena,
                               struct messages *messages) {
    if (!is_folder_of_runs(path)) {
        *VECTOR_PUSH(*runs) = path;
        return NULL;
    }
    struct dirent **entries;
    int count = MEMORY_CHECKED(scandir(path, &entries, is_visible, versionsort));
    if (count < 0)
        return error_create("%s: %s", path, strerror(errno));
    size_t found = 0, backups = 0;
    struct buffer run = {0};
    for (int i = 0; i < count; free(entries[i++]), run.size = 0) {
        buffer_printf(&run, "%s%s%s", path, span_last(span_of(path)) == '/' ? "" : "/",
                      entries[i]->d_name);
        if (is_backup(buffer_span(&run)))
            backups++;
        else if (++found <= MOST_RUNS)
            *VECTOR_PUSH(*runs) = arena_copy(arena, run.data, run.size);
    }
    free(entries);
    buffer_deinit(&run);
    if (backups)
        messages_note(messages, "%s: left out %zu backup%s of earlier runs, named *.old or *~",
                      path, backups, plural(backups));
    if (found > MOST_RUNS)
        return error_create("%s has %zu runs, and the limit is 1,000", path, found);
    return found ? NULL
                 : error_create("%s: this folder has no runs; put one profile in it for each run",
                                path);
}
