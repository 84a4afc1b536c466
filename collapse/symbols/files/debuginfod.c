#include "collapse/symbols/files/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

/* The library brings dozens of others, which would slow every start, so it is loaded on demand. */
struct library {
    __typeof__(debuginfod_begin) *begin;
    __typeof__(debuginfod_end) *end;
    __typeof__(debuginfod_find_executable) *find_executable;
    __typeof__(debuginfod_find_debuginfo) *find_debuginfo;
    __typeof__(debuginfod_set_progressfn) *set_progressfn;
};

struct debuginfod {
    struct library library;
    debuginfod_client *handle;
    pthread_mutex_t lock;
    struct messages progress; /* A copy, as another thread may be using the program's. */
    const char *name;         /* Of the file that is being fetched. */
    unsigned failures;
    int first_failure;
};

/* The library calls back on the thread that made the request. */
static _Thread_local struct debuginfod *fetching;

static int show_progress(debuginfod_client *handle, long done, long total) {
    (void)handle;
    messages_progress(&fetching->progress, fetching->name, (uint64_t)MAX(done, 0),
                      (uint64_t)MAX(total, 0));
    return 0;
}

static struct error *load(struct library *library) {
    /* A static program has no dynamic linker, and cannot safely load a second C library. */
    if (!getauxval(AT_BASE))
        return error_create("--debuginfod needs a build that is not static; or fill the cache "
                            "with debuginfod-find and the build ids from --missing");
    void *file = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);
#define LOAD(name) (library->name = (__typeof__(library->name))dlsym(file, "debuginfod_" #name))
    if (file && LOAD(begin) && LOAD(end) && LOAD(find_executable) && LOAD(find_debuginfo) &&
        LOAD(set_progressfn))
        return NULL;
#undef LOAD
    return error_create("--debuginfod: %s; install elfutils' libdebuginfod", dlerror());
}

struct error *debuginfod_create(struct debuginfod **client, const struct messages *messages) {
    const char *servers = getenv("DEBUGINFOD_URLS");
    if (!servers || !span_trim(span_of(servers)).size)
        return error_create("--debuginfod has no server to ask; set DEBUGINFOD_URLS to your "
                            "distribution's, such as https://debuginfod.debian.net");
    struct debuginfod *made = *client = xcalloc(1, sizeof **client);
    made->progress = *messages;
    TRY(load(&made->library));
    made->handle = made->library.begin();
    if (!made->handle)
        return error_create("--debuginfod: libdebuginfod did not start");
    made->library.set_progressfn(made->handle, show_progress);
    return NULL;
}

void debuginfod_destroy(struct debuginfod *client) {
    if (client && client->handle)
        client->library.end(client->handle);
    free(client);
}

char *debuginfod_fetch(struct debuginfod *client, enum debuginfod_kind kind,
                       const struct build_id *id, const char *name) {
    if (!client || !id->size)
        return NULL;
    char *path = NULL;
    pthread_mutex_lock(&client->lock);
    fetching = client;
    client->name = name;
    int result = kind == DEBUGINFOD_EXECUTABLE
                     ? client->library.find_executable(client->handle, id->bytes, id->size, &path)
                     : client->library.find_debuginfo(client->handle, id->bytes, id->size, &path);
    messages_clear_progress(&client->progress);
    if (result < 0 && result != -ENOENT && !client->failures++)
        client->first_failure = -result;
    pthread_mutex_unlock(&client->lock);
    if (result < 0)
        return NULL;
    close(result);
    return path;
}

void debuginfod_report(const struct debuginfod *client, struct messages *messages) {
    if (client && client->failures)
        messages_warn(messages,
                      "%u debuginfod request%s failed (%s), so names may be missing; check "
                      "DEBUGINFOD_URLS",
                      client->failures, plural(client->failures), strerror(client->first_failure));
}

static char *cache_folder(void) {
    const char *chosen = getenv("DEBUGINFOD_CACHE_PATH"), *home = getenv("HOME"),
               *caches = getenv("XDG_CACHE_HOME");
    if (chosen)
        return xasprintf("%s", chosen);
    char *old = home ? xasprintf("%s/.debuginfod_client_cache", home) : NULL;
    if (old && access(old, F_OK) == 0)
        return old;
    free(old);
    if (caches && caches[0])
        return xasprintf("%s/debuginfod_client", caches);
    return home ? xasprintf("%s/.cache/debuginfod_client", home) : NULL;
}

char *debuginfod_cache_path(enum debuginfod_kind kind, const struct build_id *id) {
    char text[41];
    build_id_format(id, text);
    char *folder = id->size ? cache_folder() : NULL;
    char *path = folder ? xasprintf("%s/%s/%s", folder, text,
                                    kind == DEBUGINFOD_EXECUTABLE ? "executable" : "debuginfo")
                        : NULL;
    free(folder);
    return path;
}
