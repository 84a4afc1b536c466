/* The symbols of the kernel that a recording was made on, and of its modules. */
#pragma once

#include <pthread.h>

#include "collapse/symbols/binary.h"
#include "collapse/symbols/files/identity.h"
#include "collapse/symbols/kallsyms.h"

/* What a recording says about its kernel. Members that it does not know are 0. */
struct kernel_identity {
    struct build_id build_id;
    const char *release;
    const char *host_name;
    const char *anchor; /* A symbol, and the address at which it was. */
    uint64_t anchor_address;
};

/* Zero it and set the identity. Any thread may look up, once the identity is complete. */
struct kernel {
    struct kernel_identity identity;
    const char *recorded_kallsyms; /* Where perf record --kcore would have put a copy, or NULL. */
    bool needs_modules; /* Some sample is in a module. Set it before the first look-up. */
    pthread_mutex_t lock;
    bool loaded;
    uint64_t shift; /* How far KASLR moved the recorded kernel from where the symbols have it. */
    struct kallsyms kallsyms;
    bool is_from_cache;       /* It came from perf's copy, which may have other modules. */
    struct binary *vmlinux;   /* Only where there is no kallsyms. */
    struct early_read *early; /* NULL without kernel_plan_early_read. */
};

void kernel_deinit(struct kernel *kernel);

/* Whether the recording is from the kernel and machine that this program runs on. */
struct provenance kernel_provenance(const struct kernel_identity *identity);

/*
 * The first notes the identity as it is now, and may return NULL. With its result, any thread can
 * read the symbols while the recording is decoded. kernel_load must come after that, and takes them
 * if the identity is still the same.
 */
struct early_read *kernel_plan_early_read(struct kernel *kernel,
                                          const struct symbol_options *options);
void kernel_read_early(struct early_read *early);

/* Reads the symbols, unless that is done. */
void kernel_load(struct kernel *kernel, const struct symbol_options *options);

/*
 * After kernel_load: the kallsyms of the module at PATH, which was mapped at START, or of the
 * kernel itself if PATH is NULL. Subtract *SHIFT from recorded addresses. NULL if there are none.
 */
const struct kallsyms_part *kernel_symbols(const struct kernel *kernel, const char *path,
                                           uint64_t start, uint64_t *shift);
