#include "collapse/symbols/kernel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "collapse/symbols/files/perf_cache.h"
#include "collapse/symbols/files/store.h"
#include "collapse/symbols/search_binary.h"
#include "lib/io/files.h"

/* A module's first symbol is this near to where it is mapped. */
enum { MODULE_SLACK = 4096 };

struct early_read {
    struct kernel kernel;
    const struct symbol_options *options;
    bool found;
};

static void free_symbols(struct kernel *kernel) {
    kallsyms_deinit(&kernel->kallsyms);
    binary_destroy(kernel->vmlinux);
}

void kernel_deinit(struct kernel *kernel) {
    if (kernel->early)
        free_symbols(&kernel->early->kernel);
    free(kernel->early);
    free_symbols(kernel);
}

static struct build_id own_build_id;
static struct utsname own_system;

static void identify_own_kernel(void) {
    struct buffer notes = {0};
    file_read_regular("/sys/kernel/notes", &notes);
    own_build_id = build_id_in_notes(buffer_span(&notes));
    buffer_deinit(&notes);
    uname(&own_system);
}

struct provenance kernel_provenance(const struct kernel_identity *identity) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, identify_own_kernel);
    bool is_running = own_build_id.size && identity->build_id.size
                          ? build_id_equal(&own_build_id, &identity->build_id)
                          : identity->release && strcmp(own_system.release, identity->release) == 0;
    bool has_other_name =
        identity->host_name && strcmp(own_system.nodename, identity->host_name) != 0;
    return (struct provenance){.is_this_kernel = is_running,
                               .is_this_machine = is_running && !has_other_name};
}

static bool find_shift(struct kernel *kernel) {
    const struct kernel_identity *identity = &kernel->identity;
    uint64_t address;
    bool found =
        identity->anchor_address &&
        (kernel->vmlinux
             ? symbol_table_address_of(binary_symbols(kernel->vmlinux), identity->anchor, &address)
             : kallsyms_address_of(kernel->kallsyms.parts.items, identity->anchor, &address));
    kernel->shift = found ? identity->anchor_address - address : 0;
    return found;
}

static bool read_own_kallsyms(struct kernel *kernel) {
    const struct kernel_identity *identity = &kernel->identity;
    if (identity->build_id.size || identity->release)
        return kernel_provenance(identity).is_this_kernel &&
               kallsyms_read(&kernel->kallsyms, "/proc/kallsyms");
    /*
     * A recording that was cut off has no build id for its kernel. The running kernel's symbols
     * then fit only if the anchor has the same address.
     */
    return identity->anchor_address && kallsyms_read(&kernel->kallsyms, "/proc/kallsyms") &&
           find_shift(kernel) && !kernel->shift;
}

static void open_vmlinux(struct kernel *kernel, const struct symbol_options *options) {
    static const char *const patterns[][2] = {
        {"/usr/lib/debug/boot/vmlinux-", ""},
        {"/usr/lib/debug/lib/modules/", "/vmlinux"},
        {"/lib/modules/", "/build/vmlinux"},
        {"/boot/vmlinux-", ""},
    };
    const struct kernel_identity *identity = &kernel->identity;
    for (size_t i = 0; i < ARRAY_SIZE(patterns) && identity->build_id.size && !kernel->vmlinux;
         i++) {
        char *path = xasprintf("%s%s%s", patterns[i][0], identity->release ? identity->release : "",
                               patterns[i][1]);
        struct identity file = {.path = path, .build_id = identity->build_id};
        struct binary_request request = {.identity = &file};
        kernel->vmlinux = binary_create(options, path, search_binary(options, &request).file);
        free(path);
    }
    /* Several threads may use the symbols, so they are read while the lock is held. */
    if (kernel->vmlinux)
        binary_symbols(kernel->vmlinux);
}

static bool find_kallsyms(struct kernel *kernel, const struct symbol_options *options) {
    char *cached = perf_cache_path(options->symfs, &kernel->identity.build_id, "/kallsyms");
    /*
     * A cached copy of kallsyms is quicker to read than /proc's, but may come from a boot with
     * other modules.
     */
    bool copy_will_do = !kernel->needs_modules && kernel->identity.anchor_address;
    bool found =
        kallsyms_read(&kernel->kallsyms, kernel->recorded_kallsyms) ||
        (kernel->is_from_cache = copy_will_do && kallsyms_read(&kernel->kallsyms, cached)) ||
        (!options->symfs && read_own_kallsyms(kernel)) || kallsyms_read(&kernel->kallsyms, cached);
    free(cached);
    return found;
}

static uint64_t kallsyms_question(const struct kernel_identity *identity) {
    char id[41];
    build_id_format(&identity->build_id, id);
    return symbol_question("kallsyms %s %" PRIx64 " %s", id, identity->anchor_address,
                           identity->release ? identity->release : "");
}

static void save_kallsyms(const struct kernel *kernel, struct symbol_store *store,
                          uint64_t question) {
    struct buffer text = {0};
    kallsyms_write(&kernel->kallsyms, &text);
    symbol_store_add(store, question, "kallsyms", buffer_span(&text));
    buffer_deinit(&text);
}

struct early_read *kernel_plan_early_read(struct kernel *kernel,
                                          const struct symbol_options *options) {
    if (kernel->early || options->kallsyms || options->saved)
        return NULL;
    kernel->early = xmalloc(sizeof *kernel->early);
    *kernel->early = (struct early_read){
        .kernel = {.identity = kernel->identity, .recorded_kallsyms = kernel->recorded_kallsyms},
        .options = options};
    return kernel->early;
}

void kernel_read_early(struct early_read *early) {
    early->found = find_kallsyms(&early->kernel, early->options);
}

/* Its texts are replaced and never changed, so equal pointers will do. */
static bool is_same_identity(const struct kernel_identity *a, const struct kernel_identity *b) {
    return memcmp(a->build_id.bytes, b->build_id.bytes, sizeof a->build_id.bytes) == 0 &&
           a->release == b->release && a->host_name == b->host_name && a->anchor == b->anchor &&
           a->anchor_address == b->anchor_address;
}

static bool take_early_symbols(struct kernel *kernel) {
    if (!kernel->early)
        return false;
    struct kernel *early = &kernel->early->kernel;
    if (!kernel->early->found || !is_same_identity(&kernel->identity, &early->identity) ||
        (kernel->needs_modules && early->is_from_cache))
        return false;
    kernel->kallsyms = early->kallsyms;
    *early = (struct kernel){0};
    return true;
}

static void load(struct kernel *kernel, const struct symbol_options *options) {
    uint64_t question = kallsyms_question(&kernel->identity);
    struct stored_answer saved = symbol_store_find(options->saved, question);
    bool found = options->kallsyms ? kallsyms_read(&kernel->kallsyms, options->kallsyms)
                 : saved.is_known  ? kallsyms_read(&kernel->kallsyms, saved.path)
                                   : take_early_symbols(kernel) || find_kallsyms(kernel, options);
    free(saved.path);
    if (!found)
        symbol_store_add_absence(options->saving, question, ABSENCE_NOT_FOUND);
    else if (options->saving)
        save_kallsyms(kernel, options->saving, question);
    if (!found) {
        kallsyms_deinit(&kernel->kallsyms);
        open_vmlinux(kernel, options);
    }
    kernel->shift = 0;
    if (found || kernel->vmlinux)
        find_shift(kernel);
}

void kernel_load(struct kernel *kernel, const struct symbol_options *options) {
    pthread_mutex_lock(&kernel->lock);
    if (!kernel->loaded)
        load(kernel, options);
    kernel->loaded = true;
    pthread_mutex_unlock(&kernel->lock);
}

/* `/lib/modules/6.1/nf-nat.ko.xz` and `[nf_nat]` are both nf_nat. */
static const struct kallsyms_part *find_module(const struct kernel *kernel, const char *path) {
    struct span file = span_basename(span_of(path));
    const char *ending = span_search(file, SPAN(".ko"));
    if (ending)
        file = span_between(file.data, ending);
    span_eat(&file, SPAN("["));
    span_eat_end(&file, SPAN("]"));
    char *name = xstrndup(file.data, file.size);
    for (char *dash; (dash = strchr(name, '-'));)
        *dash = '_';
    const struct kallsyms_part *part = kallsyms_part(&kernel->kallsyms, span_of(name));
    free(name);
    return part;
}

const struct kallsyms_part *kernel_symbols(const struct kernel *kernel, const char *path,
                                           uint64_t start, uint64_t *shift) {
    *shift = kernel->shift;
    if (!path)
        return kallsyms_part(&kernel->kallsyms, SPAN(""));
    const struct kallsyms_part *part = find_module(kernel, path);
    if (!part)
        return NULL;
    /* A module is placed anew each time that it is loaded, with its code first. */
    uint64_t first = part->symbols.items[0].start;
    *shift = !kernel->shift && first - start < MODULE_SLACK ? 0 : start - first;
    return part;
}
