#include "collapse/symbols/files/perf_cache.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "lib/io/files.h"

static char own_folder[PATH_MAX];

static bool is_word(struct span text, const char *word) {
    text = span_trim(text);
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

/* A value may have quoted parts and backslashes, and ends at a comment. */
static void set_folder_to_value(struct span value) {
    struct buffer plain = {0};
    bool quoted = false;
    for (size_t i = 0; i < value.size; i++) {
        char c = value.data[i];
        if (!quoted && (c == '#' || c == ';'))
            break;
        if (c == '"')
            quoted = !quoted;
        else
            buffer_add_char(&plain, value.data[c == '\\' && i + 1 < value.size ? ++i : i]);
    }
    struct span folder = span_trim(buffer_span(&plain));
    if (folder.size)
        snprintf(own_folder, sizeof own_folder, "%.*s", SPAN_ARGS(folder));
    buffer_deinit(&plain);
}

/* Looks for `dir = FOLDER` in the section `[buildid]`. */
static void read_config(const char *path) {
    struct buffer text = {0};
    bool in_section = false;
    file_read_regular(path, &text);
    for (struct span rest = buffer_span(&text); rest.size;) {
        struct span line = span_trim(span_cut(&rest, '\n'));
        if (span_eat(&line, SPAN("[")))
            in_section = is_word(span_cut(&line, ']'), "buildid");
        if (in_section && is_word(span_cut(&line, '='), "dir"))
            set_folder_to_value(line);
    }
    buffer_deinit(&text);
}

static void find_own_folder(void) {
    const char *home = getenv("HOME"), *config = getenv("PERF_CONFIG"),
               *chosen = getenv("PERF_BUILDID_DIR");
    if (home)
        snprintf(own_folder, sizeof own_folder, "%s/.debug", home);
    read_config(config ? config : "/etc/perfconfig");
    if (home && !config) {
        char *path = xasprintf("%s/.perfconfig", home);
        read_config(path);
        free(path);
    }
    if (chosen)
        snprintf(own_folder, sizeof own_folder, "%s", chosen);
}

char *perf_cache_path(const char *symfs, const struct build_id *id, const char *ending) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!id->size)
        return NULL;
    char text[41];
    build_id_format(id, text);
    if (symfs)
        return xasprintf("%s/.debug/.build-id/%.2s/%s%s", symfs, text, text + 2, ending);
    pthread_once(&once, find_own_folder);
    return own_folder[0] ? xasprintf("%s/.build-id/%.2s/%s%s", own_folder, text, text + 2, ending)
                         : NULL;
}
