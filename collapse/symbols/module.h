/* The things that code is mapped from: files, JIT maps, the kernel and its parts. */
#pragma once

#include "collapse/symbols/files/processes.h"
#include "collapse/symbols/jit_dump.h"
#include "collapse/symbols/jit_map.h"
#include "collapse/symbols/kernel.h"

enum module_kind {
    MODULE_NAMELESS, /* Memory that no symbols describe, or no mapping at all. */
    MODULE_FILE,
    MODULE_JIT,      /* It is named from its jit_map, and not by module_resolve. */
    MODULE_JIT_DUMP, /* Its offsets are those of jit_dump_offset. */
    MODULE_KERNEL,
    MODULE_KERNEL_PART,   /* A loadable module. */
    MODULE_KERNEL_SYMBOL, /* A BPF program or a trampoline, which is one function. */
};

enum module_state { MODULE_UNOPENED, MODULE_FOUND, MODULE_MISSING };

/* Different modules may be used by different threads at once. */
struct module {
    enum module_kind kind;
    struct identity identity;
    uint64_t start; /* Of a kernel part. */
    /* The input names its functions. Those vouch for the file, which may be of any age or build. */
    bool only_adds_source;
    bool is_relative; /* Its offsets count from the address of the file's first loaded segment. */

    uint32_t id;
    enum module_state state;
    enum absence absence;     /* Why it is missing. */
    struct build_id build_id; /* Once it is open, and if that is known. */
    VECTOR(int32_t) pids;     /* The processes that mapped it. */
    struct binary *binary;
    bool by_function;
    struct last_symbol last_symbol;
    struct symbol_table unnamed_functions; /* Under --by-function, once it is needed. */
    bool has_read_unnamed_functions;
    struct jit_map jit_map;
    struct jit_dump jit_dump;
    const struct kallsyms_part *kallsyms;
    uint64_t kernel_shift;
};

/* What a recording says about all the files that were mapped from one path. */
struct path_files {
    VECTOR(struct build_id) ids; /* Those that perf listed, each once. */
    size_t listed;               /* How many files it listed. */
    struct id_map inodes;
};

/* Set the options and zero the rest. */
struct modules {
    const struct symbol_options *options;
    struct kernel kernel;
    int64_t written_at; /* As in struct provenance. */
    VECTOR(struct module *) list;
    struct names keys;
    pthread_mutex_t lock; /* For the next three, and for each module's pids. */
    struct processes processes;
    struct names paths;
    VECTOR(struct path_files) files; /* By path. */
    struct arena text;
};

void modules_deinit(struct modules *modules);

/* Says which file the profile is in. PATH is NULL for standard input. */
void modules_set_input(struct modules *modules, const char *path, int64_t written_at);

/* The module that the first group of MODEL's members describes. PATH is copied. */
struct module *modules_intern(struct modules *modules, struct span path, struct module model);

/* Records that process PID mapped the module at ADDRESS, so it can be sought in its container. */
void modules_add_user(struct modules *modules, struct module *module, int32_t pid,
                      uint64_t address);

/* Records a build id of a path, for modules that come without one and are not open yet. */
void modules_expect(struct modules *modules, struct span path, struct build_id id);

/*
 * Reads the JIT map or jitdump that process PID knew as PATH into OUT, which must be empty. Returns
 * false if there is none. Any thread may call this.
 */
bool modules_read_process_file(struct modules *modules, int32_t pid, const char *path,
                               struct buffer *out);

/* Whether the runtime has begun the map of a MODULE_JIT. It leaves the module unopened. */
bool module_has_jit_map(const struct module *module, struct modules *modules);

/* Looks for the module's symbols, unless that is done. */
void module_open(struct module *module, struct modules *modules);

/*
 * The module's file, or NULL, by what the input has said so far. The caller closes it. The module
 * is not opened, as later records may still show that the file is the wrong one to take names from.
 */
struct elf_file *module_find_file(const struct module *module, struct modules *modules);

/*
 * Opens the module. If that finds the files of *BINARY, the two binaries change places, so that the
 * module gains what has been read of them.
 */
void module_offer_binary(struct module *module, struct modules *modules, struct binary **binary);

/* What is known of an address in an open module. Texts live as long as the modules. */
struct resolution {
    struct symbol symbol;
    struct binary *binary; /* NULL if there can be no DWARF. */
    uint64_t address;      /* In the binary. */
    bool is_made_up;       /* The name comes from --by-function. */
};

/* OFFSET is in the file for a MODULE_FILE that is not relative, and otherwise the address itself.
 */
struct resolution module_resolve(struct module *module, uint64_t offset);

/* Whether the open module is a file for which no full symbol table was found. */
bool module_is_stripped(const struct module *module);

/* Why the open module left an address without a name. */
static inline enum absence module_absence(const struct module *module) {
    return module->state == MODULE_MISSING ? module->absence : ABSENCE_STRIPPED;
}
