#include "collapse/symbols/search.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

#include "collapse/symbols/files/candidates.h"
#include "collapse/symbols/files/perf_cache.h"

static struct span folder_of(const char *path) {
    return span_between(path, span_basename(span_of(path)).data);
}

/* Whether the search is over, with a file or with none. --debuginfod may yet find a missing one. */
static bool take_saved(struct candidates *candidates, uint64_t question, struct elf_file **file) {
    struct stored_answer saved = symbol_store_find(candidates->options->saved, question);
    candidates_add(candidates, NULL, saved.path);
    *file = candidates_open(candidates);
    return *file || (saved.is_known && !candidates->options->debuginfod);
}

struct debug_link {
    const struct elf_file *binary;
    const char *name; /* NULL if the binary has no link. */
    GElf_Word checksum;
};

static bool is_debug_file(const struct elf_file *file, const void *context) {
    const struct debug_link *link = context;
    const struct elf_file *binary = link->binary;
    bool useful = elf_file_has_dwarf(file) || (elf_file_section(file, ".symtab", NULL) &&
                                               !elf_file_section(binary, ".symtab", NULL));
    if (!useful || binary->build_id.size)
        return useful && build_id_equal(&binary->build_id, &file->build_id);
    struct span bytes = elf_file_bytes(file);
    return link->name && crc32_z(0, (const Bytef *)bytes.data, bytes.size) == link->checksum;
}

static void add_linked(struct candidates *candidates, const char *path,
                       const struct debug_link *link) {
    static const char *const around_folder[][2] = {
        {"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    for (size_t i = 0; i < ARRAY_SIZE(around_folder); i++) {
        const char *before = around_folder[i][0], *after = around_folder[i][1];
        candidates_add_recorded(candidates, "%s%.*s%s%s", before, SPAN_ARGS(folder_of(path)), after,
                                link->name);
        if (link->binary->path && !link->binary->root)
            candidates_add(candidates, NULL,
                           xasprintf("%s%.*s%s%s", before, SPAN_ARGS(folder_of(link->binary->path)),
                                     after, link->name));
    }
}

static struct elf_file *find_debug_file(struct candidates *candidates, const char *path,
                                        const struct debug_link *link) {
    const struct build_id *id = &link->binary->build_id;
    candidates_add_build_id(candidates, id, ".debug");
    if (link->name)
        add_linked(candidates, path, link);
    candidates_add(candidates, NULL, perf_cache_path(candidates->options->symfs, id, "/debug"));
    candidates_add(candidates, NULL, perf_cache_path(candidates->options->symfs, id, "/elf"));
    candidates_add_recorded(candidates, "/usr/lib/debug%s.debug", path);
    candidates_add_recorded(candidates, "/usr/lib/debug%s", path);
    struct elf_file *file = candidates_open(candidates);
    return file ? file : candidates_fetch(candidates, DEBUGINFOD_DEBUG_FILE, id, path);
}

struct elf_file *search_debug_file(const struct symbol_options *options, const char *path,
                                   const struct elf_file *binary) {
    struct debug_link link = {.binary = binary};
    link.name = MEMORY_CHECKED(dwelf_elf_gnu_debuglink(binary->elf, &link.checksum));
    struct candidates candidates = {
        .options = options, .container = binary->root, .accept = is_debug_file, .context = &link};
    uint64_t question = symbol_question("debug file %" PRIx64, binary->question);
    struct elf_file *file;
    if (!take_saved(&candidates, question, &file))
        file = find_debug_file(&candidates, path, &link);
    char *name = xasprintf("%s.debug", path);
    candidates_settle(options, question, name, file, ABSENCE_NOT_FOUND);
    free(name);
    return file;
}

static bool is_companion(const struct elf_file *file, const void *context) {
    const struct companion *wanted = context;
    return (!wanted->build_id.size || build_id_equal(&wanted->build_id, &file->build_id)) &&
           (!wanted->accept || wanted->accept(file, wanted->context));
}

static void add_beside_path(struct candidates *candidates, const char *root, const char *path,
                            const struct companion *wanted) {
    struct span folder = folder_of(path), name = span_of(wanted->name ? wanted->name : "");
    if (wanted->kind == COMPANION_DWP) {
        struct span stem = span_of(path);
        candidates_add(candidates, root, xasprintf("%s.dwp", path));
        if (span_eat_end(&stem, SPAN(".debug")))
            candidates_add(candidates, root, xasprintf("%.*s.dwp", SPAN_ARGS(stem)));
        return;
    }
    if (!span_starts(name, SPAN("/")))
        candidates_add(candidates, root, xasprintf("%.*s%s", SPAN_ARGS(folder), name.data));
    /* The companion may have been moved with the binary. Only an id can show that it is right. */
    if (span_find(name, '/') && (wanted->build_id.size || wanted->accept))
        candidates_add(candidates, root,
                       xasprintf("%.*s%s", SPAN_ARGS(folder), span_basename(name).data));
}

/* A relative name starts from FILE's real folder, so links such as .build-id's are resolved. */
static void add_beside(struct candidates *candidates, const struct elf_file *file,
                       const struct companion *wanted) {
    if (!file || !file->path)
        return;
    char *real = file->root ? NULL : MEMORY_CHECKED(realpath(file->path, NULL));
    if (real && strcmp(real, file->path) != 0)
        add_beside_path(candidates, NULL, real, wanted);
    add_beside_path(candidates, file->root, file->path, wanted);
    free(real);
}

static struct elf_file *find_companion(struct candidates *candidates, const struct elf_file *binary,
                                       const struct elf_file *debug,
                                       const struct companion *wanted) {
    const char *name = wanted->name ? wanted->name : "";
    candidates_add_build_id(candidates, &wanted->build_id, ".debug");
    if (name[0] == '/')
        candidates_add_recorded(candidates, "%s", name);
    else if (name[0] && wanted->directory)
        candidates_add_recorded(candidates, "%s/%s", wanted->directory, name);
    add_beside(candidates, debug, wanted);
    add_beside(candidates, binary, wanted);
    struct elf_file *file = candidates_open(candidates);
    return file ? file
                : candidates_fetch(candidates, DEBUGINFOD_DEBUG_FILE, &wanted->build_id, name);
}

struct elf_file *search_companion(const struct symbol_options *options,
                                  const struct elf_file *binary, const struct elf_file *debug,
                                  const struct companion *wanted) {
    struct candidates candidates = {
        .options = options, .container = binary->root, .accept = is_companion, .context = wanted};
    uint64_t question = symbol_question("companion %" PRIx64 " %d %s\n%s", binary->question,
                                        wanted->kind, wanted->name ? wanted->name : "",
                                        wanted->directory ? wanted->directory : "");
    struct elf_file *file;
    if (!take_saved(&candidates, question, &file))
        file = find_companion(&candidates, binary, debug, wanted);
    return candidates_settle(options, question, file ? file->path : "", file, ABSENCE_NOT_FOUND);
}
