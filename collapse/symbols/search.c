#include "collapse/symbols/search.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <zlib.h>

#include "lib/base/alloc.h"

/* Paths to try in order. An item may be NULL. */
typedef VECTOR(char *) path_list;

static void free_paths(path_list *paths) {
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
}

static const char *root_of(const struct symbol_options *options) {
    return options->symfs ? options->symfs : "";
}

char *search_rooted(const struct symbol_options *options, const char *path) {
    return xasprintf("%s%s", root_of(options), path);
}

static char *by_build_id(const char *root, const char *folder, const struct build_id *id,
                         const char *ending) {
    char text[41];
    build_id_format(id, text);
    return id->size && root
               ? xasprintf("%s%s/.build-id/%.2s/%s%s", root, folder, text, text + 2, ending)
               : NULL;
}

char *search_cache_path(const struct symbol_options *options, const struct build_id *id,
                        const char *name) {
    const char *chosen = options->symfs ? NULL : getenv("PERF_BUILDID_DIR");
    if (chosen)
        return by_build_id(chosen, "", id, name);
    return by_build_id(options->symfs ? options->symfs : getenv("HOME"), "/.debug", id, name);
}

/* Without a build id, only the file's inode and times can show that it was rebuilt. */
static bool has_changed(const struct elf_file *file, const struct identity *identity) {
    if (identity->deleted ||
        (identity->recorded_at && file->status.st_mtime > identity->recorded_at))
        return true;
    /* In a container the recorded numbers may be those of another layer, and say nothing. */
    if (!identity->inode || identity->device != file->status.st_dev)
        return false;
    return identity->inode != file->status.st_ino ||
           (identity->generation && file->generation && identity->generation != file->generation);
}

static void list_binaries(path_list *paths, const struct symbol_options *options,
                          const struct identity *identity) {
    const struct build_id *id = &identity->build_id;
    struct span name = span_basename(span_of(identity->path));
    bool named = options->binary && (id->size || identity->is_main ||
                                     span_equal(name, span_basename(span_of(options->binary))));
    *VECTOR_PUSH(*paths) = named ? xasprintf("%s", options->binary) : NULL;
    if (identity->path[0] != '[')
        *VECTOR_PUSH(*paths) =
            xasprintf("%s%s%s", root_of(options), options->symfs ? "/" : "", identity->path);
    if (!id->size)
        return;
    *VECTOR_PUSH(*paths) =
        search_cache_path(options, id, identity->path[0] == '[' ? "/vdso" : "/elf");
    *VECTOR_PUSH(*paths) = search_cache_path(options, id, "");
    *VECTOR_PUSH(*paths) = by_build_id(root_of(options), "/usr/lib/debug", id, "");
    *VECTOR_PUSH(*paths) = by_build_id(root_of(options), "/usr/lib/debug", id, ".debug");
    *VECTOR_PUSH(*paths) = options->symfs ? xasprintf("%s/%s", options->symfs, name.data) : NULL;
}

struct elf_file *search_binary(const struct symbol_options *options,
                               const struct identity *identity, bool *changed) {
    path_list paths = {0};
    struct elf_file *file = NULL;
    list_binaries(&paths, options, identity);
    for (size_t i = 0; i < paths.count && !file; i++) {
        if (!paths.items[i] || !(file = elf_file_open(paths.items[i])))
            continue;
        /* The user vouches for a file that an option names. */
        bool right = identity->build_id.size
                         ? build_id_equal(&identity->build_id, &file->build_id)
                         : i == 0 || options->symfs || !has_changed(file, identity);
        *changed |= !right && i == 1;
        if (!right || !elf_file_has_code(file)) {
            elf_file_close(file);
            file = NULL;
        }
    }
    free_paths(&paths);
    return file;
}

static void list_linked(path_list *paths, const char *root, const char *path, const char *link) {
    struct span folder = span_between(path, span_basename(span_of(path)).data);
    *VECTOR_PUSH(*paths) = xasprintf("%s%.*s%s", root, SPAN_ARGS(folder), link);
    *VECTOR_PUSH(*paths) = xasprintf("%s%.*s.debug/%s", root, SPAN_ARGS(folder), link);
    *VECTOR_PUSH(*paths) = xasprintf("%s/usr/lib/debug%.*s%s", root, SPAN_ARGS(folder), link);
}

static bool has_checksum(const struct elf_file *file, uint32_t checksum) {
    size_t size;
    const char *bytes = MEMORY_CHECKED(elf_rawfile(file->elf, &size));
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

struct elf_file *search_debug_file(const struct symbol_options *options, const char *path,
                                   const struct elf_file *binary) {
    path_list paths = {0};
    const char *root = root_of(options);
    GElf_Word checksum = 0;
    const char *link = MEMORY_CHECKED(dwelf_elf_gnu_debuglink(binary->elf, &checksum));
    *VECTOR_PUSH(paths) = by_build_id(root, "/usr/lib/debug", &binary->build_id, ".debug");
    if (link)
        list_linked(&paths, root, path, link);
    if (link && binary->path)
        list_linked(&paths, "", binary->path, link);
    *VECTOR_PUSH(paths) = search_cache_path(options, &binary->build_id, "/debug");
    *VECTOR_PUSH(paths) = search_cache_path(options, &binary->build_id, "/elf");
    *VECTOR_PUSH(paths) = xasprintf("%s/usr/lib/debug%s.debug", root, path);
    *VECTOR_PUSH(paths) = xasprintf("%s/usr/lib/debug%s", root, path);

    struct elf_file *file = NULL;
    for (size_t i = 0; i < paths.count && !file; i++) {
        if (!paths.items[i] || !(file = elf_file_open(paths.items[i])))
            continue;
        bool useful = elf_file_has_dwarf(file) || (elf_file_section(file, ".symtab", NULL) &&
                                                   !elf_file_section(binary, ".symtab", NULL));
        if (!useful || !(binary->build_id.size ? build_id_equal(&binary->build_id, &file->build_id)
                                               : link && has_checksum(file, checksum))) {
            elf_file_close(file);
            file = NULL;
        }
    }
    free_paths(&paths);
    return file;
}

static void list_beside(path_list *paths, const struct elf_file *file,
                        const struct companion *wanted) {
    char *real = file && file->path ? realpath(file->path, NULL) : NULL;
    if (!real)
        return;
    struct span folder = span_between(real, span_basename(span_of(real)).data);
    if (wanted->kind == COMPANION_DWP)
        *VECTOR_PUSH(*paths) = xasprintf("%s.dwp", real);
    else
        *VECTOR_PUSH(*paths) = xasprintf("%.*s%s", SPAN_ARGS(folder), wanted->name);
    free(real);
}

struct elf_file *search_companion(const struct symbol_options *options,
                                  const struct elf_file *binary, const struct elf_file *debug,
                                  const struct companion *wanted) {
    path_list paths = {0};
    const char *root = root_of(options);
    *VECTOR_PUSH(paths) = by_build_id(root, "/usr/lib/debug", &wanted->build_id, ".debug");
    if (wanted->name && wanted->name[0] == '/')
        *VECTOR_PUSH(paths) = search_rooted(options, wanted->name);
    else if (wanted->name && wanted->directory)
        *VECTOR_PUSH(paths) = xasprintf("%s%s/%s", root, wanted->directory, wanted->name);
    list_beside(&paths, debug, wanted);
    list_beside(&paths, binary, wanted);

    struct elf_file *file = NULL;
    for (size_t i = 0; i < paths.count && !file; i++) {
        if (!paths.items[i] || !(file = elf_file_open(paths.items[i])))
            continue;
        if ((wanted->build_id.size && !build_id_equal(&wanted->build_id, &file->build_id)) ||
            (wanted->accept && !wanted->accept(file, wanted->context))) {
            elf_file_close(file);
            file = NULL;
        }
    }
    free_paths(&paths);
    return file;
}
