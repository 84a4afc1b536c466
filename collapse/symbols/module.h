/* The things that code is mapped from: files, JIT maps, the kernel and its parts. */
#pragma once

#include "collapse/symbols/jit_dump.h"
#include "collapse/symbols/kernel.h"

enum module_kind {
    MODULE_NAMELESS, /* Memory that no symbols describe, or no mapping at all. */
    MODULE_FILE,
    MODULE_JIT,
    MODULE_JIT_DUMP, /* Its offsets are those of jit_dump_offset. */
    MODULE_KERNEL,
    MODULE_KERNEL_PART,   /* A loadable module. */
    MODULE_KERNEL_SYMBOL, /* A BPF program or a trampoline, which is one function. */
};

enum module_state { MODULE_UNOPENED, MODULE_FOUND, MODULE_MISSING, MODULE_CHANGED };

/* Different modules may be used by different threads at once. */
struct module {
    enum module_kind kind;
    struct identity identity;
    uint64_t start; /* Of a kernel part. */

    uint32_t id;
    enum module_state state;
    struct binary *binary;
    struct symbol_table jit;
    struct jit_dump jit_dump;
    const struct symbol_table *kernel_table;
    uint64_t kernel_shift;
};

/* Set the options and zero the rest. */
struct modules {
    const struct symbol_options *options;
    struct kernel kernel;
    time_t recorded_at;
    VECTOR(struct module *) list;
    struct names keys;
    struct names id_paths;
    VECTOR(struct build_id) ids; /* By path. */
    struct arena text;
};

void modules_deinit(struct modules *modules);

/* The module that the first group of MODEL's members describes. PATH is copied. */
struct module *modules_intern(struct modules *modules, struct span path, struct module model);

/* Records the build id of a path, for modules that come without one and are not open yet. */
void modules_expect(struct modules *modules, struct span path, struct build_id id);

/*
 * Reads the JIT map or jitdump that process PID knew as PATH into OUT, which must be empty. Returns
 * false if there is none. Any thread may call this.
 */
bool modules_read_process_file(struct modules *modules, int32_t pid, const char *path,
                               struct buffer *out);

/* Looks for the module's symbols, unless that is done. */
void module_open(struct module *module, struct modules *modules);

/* What is known of an address in an open module. Texts live as long as the modules. */
struct resolution {
    struct symbol symbol;
    struct binary *binary; /* NULL if there can be no DWARF. */
    uint64_t address;      /* In the binary. */
};

/* OFFSET is in the file for a MODULE_FILE, and otherwise the address itself. */
struct resolution module_resolve(struct module *module, uint64_t offset);
