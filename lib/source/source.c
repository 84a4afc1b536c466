#include "lib/source/source.h"

#include <fts.h>
#include <limits.h>
#include <stdlib.h>

#include "lib/base/utf8.h"
#include "lib/io/files.h"

enum { LARGEST_SOURCE = 64 << 20, LONGEST_LINE = 200, TAB_WIDTH = 8 };

struct error *sources_check_folders(const string_list *folders) {
    for (size_t i = 0; i < folders->count; i++) {
        struct stat status;
        if (stat(folders->items[i], &status) != 0 || !S_ISDIR(status.st_mode))
            return error_create("--source %s: no such folder", folders->items[i]);
    }
    return NULL;
}

void sources_deinit(struct sources *sources) {
    for (size_t i = 0; i < sources->read.count; i++) {
        struct source *source = sources->read.items[i];
        if (!source)
            continue;
        buffer_deinit(&source->text);
        free(source->lines.items);
        free(source);
    }
    free(sources->read.items);
    names_deinit(&sources->tried);
    names_deinit(&sources->below);
}

static struct source *read_source(const char *path) {
    struct stat status;
    struct buffer text = {0};
    /* The files in /proc, some of which have no end, claim to be empty. */
    if (stat(path, &status) != 0 || !status.st_size || status.st_size > LARGEST_SOURCE ||
        !file_read_regular(path, &text)) {
        buffer_deinit(&text);
        return NULL;
    }
    struct source *source = xcalloc(1, sizeof *source);
    *source = (struct source){.path = path, .text = text};
    struct span rest = buffer_span(&text);
    span_eat(&rest, SPAN("\xef\xbb\xbf"));
    while (rest.size)
        *VECTOR_PUSH(source->lines) = span_trim_end(span_cut(&rest, '\n'));
    return source;
}

static const struct source *source_at(struct sources *sources, struct span folder,
                                      struct span name) {
    char *path = xasprintf("%.*s%s%.*s", SPAN_ARGS(folder),
                           folder.size && span_last(folder) != '/' ? "/" : "", SPAN_ARGS(name));
    uint32_t id = names_intern(&sources->tried, span_of(path));
    free(path);
    if (id == sources->read.count)
        *VECTOR_PUSH(sources->read) = read_source(names_get(&sources->tried, id).data);
    return sources->read.items[id];
}

static bool is_in_word(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

/* Whether the text has the last word of the function's name, which tells namesakes apart. */
static bool mentions_function(const struct source *source, const struct site *site) {
    struct span rest = site->function, name = span_cut(&rest, '<'),
                text = buffer_span(&source->text);
    size_t start = name.size;
    while (start && is_in_word(name.data[start - 1]))
        start--;
    struct span word = span_skip(name, start);
    for (const char *at; word.size && (at = span_search(text, word));) {
        text = span_between(at + word.size, span_end(text));
        if ((at == source->text.data || !is_in_word(at[-1])) &&
            (!text.size || !is_in_word(text.data[0])))
            return true;
    }
    return false;
}

/*
 * A relative path that several libraries have may be a different file in each. Such a site is given
 * SOURCE only if that mentions its function, and otherwise NULL.
 */
static const struct source *if_own(const struct source *source, const struct site *site) {
    return source && (!site->shares_path || mentions_function(source, site)) ? source : NULL;
}

/* Whether the file's real path ends in the site's label, and so is not its namesake's. */
static bool fits_label(const char *path, const struct site *site) {
    char *real = MEMORY_CHECKED(realpath(path, NULL));
    struct span rest = span_of(real ? real : "");
    bool fits = span_equal(site->file, span_basename(site->path)) ||
                (span_eat_end(&rest, site->file) && span_last(rest) == '/');
    free(real);
    return fits;
}

/* Tries the recorded path under FOLDER, and then with fewer and fewer of its own folders. */
static const struct source *find_under(struct sources *sources, const char *folder,
                                       const struct site *site) {
    for (struct span rest = site->path; rest.size; span_cut(&rest, '/')) {
        const struct source *source =
            rest.data[0] == '/' ? NULL : if_own(source_at(sources, span_of(folder), rest), site);
        if (source && (rest.size >= site->file.size || fits_label(source->path, site)))
            return source;
    }
    return NULL;
}

/* Hidden folders are left out, and links to folders are not followed. */
static void walk_folder(struct sources *sources, const char *folder) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else
            names_intern(&sources->below, span_of(entry->fts_path));
    }
    if (walk)
        fts_close(walk);
}

/* Folded text has no folders, so the file may be anywhere below. Only one may fit. */
static const struct source *find_anywhere_below(struct sources *sources, const struct site *site) {
    for (size_t i = 0; i < sources->folders->count && !sources->has_walked; i++)
        walk_folder(sources, sources->folders->items[i]);
    sources->has_walked = true;
    const struct source *any = NULL, *mentioning = NULL;
    size_t count = 0, mentions = 0;
    for (uint32_t id = 0; id < names_count(&sources->below); id++) {
        struct span path = names_get(&sources->below, id);
        if (!span_equal(span_basename(path), span_basename(site->path)) ||
            !fits_label(path.data, site))
            continue;
        const struct source *source = source_at(sources, SPAN(""), path);
        if (!source)
            continue;
        any = source;
        count++;
        if (mentions_function(source, site)) {
            mentioning = source;
            mentions++;
        }
    }
    return mentions == 1 ? mentioning : count == 1 ? if_own(any, site) : NULL;
}

const struct source *sources_find(struct sources *sources, const struct site *site) {
    if (site->path.size >= PATH_MAX)
        return NULL;
    const struct source *source = NULL;
    for (size_t i = 0; i < sources->folders->count && !source; i++)
        source = find_under(sources, sources->folders->items[i], site);
    /* A relative path is as seen from where the compiler ran, which is often where the result is.
     */
    struct span beside = span_between(site->module.data, span_basename(site->module).data);
    if (!source && site->path.data[0] != '/' && beside.size)
        source = if_own(source_at(sources, beside, site->path), site);
    if (!source)
        source = if_own(source_at(sources, SPAN(""), site->path), site);
    return source ? source : find_anywhere_below(sources, site);
}

static bool is_before(const char *path, const struct stat *other) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           file_nanoseconds(status.st_mtim.tv_sec, status.st_mtim.tv_nsec) <
               file_nanoseconds(other->st_mtim.tv_sec, other->st_mtim.tv_nsec);
}

bool sources_is_newer(const struct sources *sources, const struct source *source,
                      const struct site *site) {
    struct stat status;
    if (stat(source->path, &status) != 0)
        return false;
    char *module = xasprintf("%.*s", SPAN_ARGS(site->module));
    bool is_newer = module[0] == '/' && is_before(module, &status);
    free(module);
    /* The library may have been built again since, but what ran is no later than the profile. */
    for (size_t i = 0; i < sources->inputs->count; i++)
        is_newer |= is_before(sources->inputs->items[i], &status);
    return is_newer;
}

void source_add_line(struct buffer *out, const struct source *source, uint32_t number) {
    struct span whole = source->lines.items[number - 1], rest = utf8_head(whole, LONGEST_LINE);
    bool is_cut = rest.size < whole.size;
    for (size_t column = 0; rest.size;) {
        bool has_tab = span_find(rest, '\t') != NULL;
        struct span piece = span_cut(&rest, '\t');
        utf8_add_printable(out, piece);
        column += utf8_columns(piece);
        size_t blanks = has_tab ? TAB_WIDTH - column % TAB_WIDTH : 0;
        buffer_printf(out, "%*s", (int)blanks, "");
        column += blanks;
    }
    buffer_add_string(out, is_cut ? "..." : "");
}
