#include "collapse/symbols/search_binary.h"

#include <inttypes.h>
#include <stdlib.h>

#include "collapse/symbols/files/candidates.h"
#include "collapse/symbols/files/perf_cache.h"

/* What a file must show to be taken for the one that ran. */
struct test {
    const struct binary_request *request;
    const struct build_id *build_id; /* May be NULL. */
    bool needs_inode;                /* It has the recorded inode. */
    bool needs_no_change;            /* Its inode and age show no change since the recording. */
    bool needs_layout;               /* Its code is where the recorded mappings have it. */
};

static bool passes(const struct elf_file *file, const void *context) {
    const struct test *test = context;
    const struct identity *identity = test->request->identity;
    const struct provenance *provenance = &test->request->provenance;
    if (test->build_id && !build_id_equal(test->build_id, &file->build_id))
        return false;
    if (test->needs_inode && !identity_has_inode_of(identity, file))
        return false;
    if (test->needs_layout && identity_has_other_layout(identity, file))
        return false;
    if (test->needs_no_change &&
        (identity->deleted || provenance_predates_contents(provenance, file) ||
         identity_excludes(identity, provenance, file)))
        return false;
    return elf_file_has_code(file);
}

static struct candidates candidates_for(const struct symbol_options *options,
                                        const struct test *test) {
    return (struct candidates){.options = options,
                               .container = test->request->container,
                               .accept = passes,
                               .context = test};
}

static struct elf_file *try_path(struct test test, const char *root, const char *path) {
    struct elf_file *file = path ? elf_file_open_in(root, path) : NULL;
    if (!file || passes(file, &test))
        return file;
    elf_file_close(file);
    return NULL;
}

/* Names in brackets, such as [vdso], are no paths. */
static bool has_path(const struct identity *identity) {
    return identity->path[0] != '[';
}

static char *local_path(const struct symbol_options *options, const struct identity *identity) {
    if (!has_path(identity))
        return NULL;
    return options->symfs ? xasprintf("%s/%s", options->symfs, identity->path)
                          : xasprintf("%s", identity->path);
}

static struct elf_file *find_by_build_id(const struct symbol_options *options, struct test test) {
    const struct identity *identity = test.request->identity;
    const struct build_id *id = test.build_id;
    struct candidates candidates = candidates_for(options, &test);
    if (has_path(identity))
        candidates_add_recorded(&candidates, "%s", identity->path);
    candidates_add(&candidates, NULL,
                   perf_cache_path(options->symfs, id, has_path(identity) ? "/elf" : "/vdso"));
    candidates_add(&candidates, NULL, perf_cache_path(options->symfs, id, ""));
    candidates_add_build_id(&candidates, id, "");
    candidates_add_build_id(&candidates, id, ".debug");
    if (options->symfs)
        candidates_add(
            &candidates, NULL,
            xasprintf("%s/%s", options->symfs, span_basename(span_of(identity->path)).data));
    struct elf_file *file = candidates_open(&candidates);
    return file || test.needs_inode
               ? file
               : candidates_fetch(&candidates, DEBUGINFOD_EXECUTABLE, id, identity->path);
}

/* The user vouches for the file under --symfs, unless it may be the one that perf wrongly listed.
 */
static struct elf_file *find_by_path(const struct symbol_options *options,
                                     const struct binary_request *request) {
    char *path = local_path(options, request->identity);
    struct test test = {.request = request,
                        .needs_no_change = !options->symfs,
                        .needs_layout = request->listed_count > 0};
    struct elf_file *file = try_path(test, NULL, path);
    free(path);
    return file;
}

/*
 * Whether the listed build id is that of a file which was at the path all along, and yet is not the
 * one that ran. A file that came later may be a copy of the right one, and proves nothing.
 */
static bool listed_another_file(const struct binary_request *request) {
    const struct provenance *provenance = &request->provenance;
    if (!provenance->is_this_machine || !request->identity->inode || !has_path(request->identity))
        return false;
    struct elf_file *file = elf_file_open(request->identity->path);
    bool another = file && build_id_equal(request->listed_ids, &file->build_id) &&
                   identity_excludes(request->identity, provenance, file) &&
                   !provenance_predates_file(provenance, file);
    elf_file_close(file);
    return another;
}

/* The same, from the recording and the listed file alone. */
static bool listed_another_layout(const struct symbol_options *options,
                                  const struct binary_request *request) {
    if (!identity_may_be_contained(request->identity))
        return false;
    struct elf_file *file = find_by_build_id(
        options, (struct test){.request = request, .build_id = request->listed_ids});
    bool another = file && identity_has_other_layout(request->identity, file);
    elf_file_close(file);
    return another;
}

/* Whether the listed build ids may belong to other files that ran from the same path. */
static bool is_ambiguous(const struct binary_request *request) {
    return request->listed_count > 1 || (request->listed_count && request->has_unlisted_files);
}

/* The build id of the file that ran, or NULL if the profile leaves it open. */
static const struct build_id *trusted_build_id(const struct symbol_options *options,
                                               const struct binary_request *request) {
    if (request->identity->build_id.size)
        return &request->identity->build_id;
    if (!request->listed_count || is_ambiguous(request) || listed_another_file(request) ||
        listed_another_layout(options, request))
        return NULL;
    return request->listed_ids;
}

/* Of several builds at one path, only the inode tells which is which. */
static struct elf_file *find_among_listed(const struct symbol_options *options,
                                          const struct binary_request *request) {
    struct elf_file *file = NULL;
    for (size_t i = 0; i < request->listed_count && !file; i++)
        file = find_by_build_id(options, (struct test){.request = request,
                                                       .build_id = &request->listed_ids[i],
                                                       .needs_inode = true});
    return file;
}

static struct elf_file *own_vdso(const struct symbol_options *options,
                                 const struct binary_request *request, const struct build_id *id) {
    if (options->symfs || strcmp(request->identity->path, "[vdso]") != 0)
        return NULL;
    struct elf_file *file = elf_file_own_vdso();
    if (!file || (id ? build_id_equal(id, &file->build_id) : request->provenance.is_this_kernel))
        return file;
    elf_file_close(file);
    return NULL;
}

static struct elf_file *find(const struct symbol_options *options,
                             const struct binary_request *request, const struct build_id *id) {
    const struct identity *identity = request->identity;
    struct elf_file *file = own_vdso(options, request, id);
    /* A file in a running process's container is preferred to a build id that perf listed. */
    if (!file && request->container && !identity->build_id.size && has_path(identity))
        file = try_path((struct test){.request = request, .needs_no_change = true},
                        request->container, identity->path);
    if (file)
        return file;
    if (id)
        return find_by_build_id(options, (struct test){.request = request, .build_id = id});
    return is_ambiguous(request) ? find_among_listed(options, request)
                                 : find_by_path(options, request);
}

/* Without a build id, the user vouches for the file. */
static struct elf_file *find_named_binary(const struct symbol_options *options,
                                          const struct binary_request *request,
                                          const struct build_id *id) {
    const struct identity *identity = request->identity;
    if (!options->binary || !(id || identity->is_main ||
                              span_equal(span_basename(span_of(identity->path)),
                                         span_basename(span_of(options->binary)))))
        return NULL;
    /* If several builds ran from the path, --binary serves only the one with its inode. */
    struct test test = {
        .request = request, .build_id = id, .needs_inode = !id && is_ambiguous(request)};
    return try_path(test, NULL, options->binary);
}

static enum absence explain_file(const struct symbol_options *options,
                                 const struct binary_request *request, const struct build_id *id,
                                 const struct elf_file *file) {
    if (!elf_file_has_code(file))
        return ABSENCE_UNREADABLE;
    /* A copy on another machine is often newer than the recording, without having been rebuilt. */
    bool is_original_path = !options->symfs && (!id || request->provenance.is_this_machine);
    if (is_original_path && provenance_predates_file(&request->provenance, file))
        return ABSENCE_REBUILT;
    return id ? ABSENCE_ANOTHER_BUILD : ABSENCE_ANOTHER_FILE;
}

static enum absence explain(const struct symbol_options *options,
                            const struct binary_request *request, const struct build_id *id) {
    if (!id && is_ambiguous(request))
        return ABSENCE_SEVERAL_BUILDS;
    char *path = local_path(options, request->identity);
    struct elf_file *file = path ? elf_file_open(path) : NULL;
    struct stat status;
    enum absence absence = ABSENCE_NOT_FOUND;
    if (file)
        absence = explain_file(options, request, id, file);
    else if (path && (stat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno == EACCES))
        absence = ABSENCE_UNREADABLE;
    elf_file_close(file);
    free(path);
    return absence;
}

/* The key of a binary among saved symbols. It uses only the profile, so all machines agree. */
static uint64_t question_of(const struct binary_request *request) {
    const struct identity *identity = request->identity;
    char own[41], listed[41] = "";
    build_id_format(&identity->build_id, own);
    if (request->listed_count)
        build_id_format(request->listed_ids, listed);
    return symbol_question("binary %s %s %" PRIx64 " %x %d %s", own, listed, identity->inode,
                           identity->generation, identity->deleted, identity->path);
}

struct binary_result search_binary(const struct symbol_options *options,
                                   const struct binary_request *request) {
    uint64_t question = question_of(request);
    struct stored_answer saved = symbol_store_find(options->saved, question);
    /*
     * The machine that saved the symbols may have found that the listed build id is not that of the
     * file that ran. This machine cannot repeat that check, so it does not search by the id either.
     */
    bool is_withheld =
        saved.is_known && !saved.path &&
        (saved.absence == ABSENCE_ANOTHER_FILE || saved.absence == ABSENCE_SEVERAL_BUILDS);
    const struct build_id *id = is_withheld ? NULL : trusted_build_id(options, request);
    struct binary_result result = {.file = find_named_binary(options, request, id),
                                   .absence = saved.absence};
    if (!result.file && saved.path)
        result.file = try_path((struct test){.request = request}, NULL, saved.path);
    else if (!result.file && (!saved.is_known || (options->debuginfod && id)))
        result.file = find(options, request, id);
    if (!result.file && !saved.is_known)
        result.absence = explain(options, request, id);
    if (result.file || id)
        result.build_id = result.file ? result.file->build_id : *id;
    candidates_settle(options, question, request->identity->path, result.file, result.absence);
    free(saved.path);
    return result;
}
