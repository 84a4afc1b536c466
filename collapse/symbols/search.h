/* Finds the file that ran and its debug file, and makes sure that they are the right ones. */
#pragma once

#include "collapse/symbols/elf/elf_file.h"

struct symbol_options {
    const char *symfs;
    const char *kallsyms;
    const char *binary;
    bool inlines;
    bool lines;
    bool stay_mangled; /* Names will not be demangled. */
};

/* What a profile says about a file. Members that it does not know are 0. */
struct identity {
    const char *path;
    struct build_id build_id;
    uint64_t device;
    uint64_t inode;
    uint32_t generation;
    bool deleted;
    bool is_main;       /* The program itself, which --binary replaces. */
    time_t recorded_at; /* When the profile was last written. */
};

/* NULL if it is not found. Sets *CHANGED if a different file has taken its place. */
struct elf_file *search_binary(const struct symbol_options *options,
                               const struct identity *identity, bool *changed);

/* A separate file with the symbols or DWARF of BINARY, which was recorded as PATH, or NULL. */
struct elf_file *search_debug_file(const struct symbol_options *options, const char *path,
                                   const struct elf_file *binary);

enum companion_kind {
    COMPANION_ALTERNATE, /* What dwz moved out of several debug files. */
    COMPANION_DWO,       /* The split DWARF of one unit. */
    COMPANION_DWP,       /* The split DWARF of a whole binary. */
};

/* A file that DWARF refers to. Members that do not apply are 0. */
struct companion {
    enum companion_kind kind;
    const char *name;         /* Of an alternate file or a .dwo, as the DWARF has it. */
    const char *directory;    /* In which a .dwo was compiled. */
    struct build_id build_id; /* Of an alternate file, if the link has one. */
    /* If set, a file that this refuses is passed over. It can compare the id of a .dwo. */
    bool (*accept)(const struct elf_file *file, void *context);
    void *context;
};

/*
 * The companion of BINARY, whose separate debug file is DEBUG or NULL. Returns NULL if it is not
 * found; otherwise the caller closes it. Any thread may call this.
 */
struct elf_file *search_companion(const struct symbol_options *options,
                                  const struct elf_file *binary, const struct elf_file *debug,
                                  const struct companion *wanted);

/* The entry NAME of perf's build-id cache, or NULL. The caller frees it. */
char *search_cache_path(const struct symbol_options *options, const struct build_id *id,
                        const char *name);

/* PATH as seen through --symfs. The caller frees it. */
char *search_rooted(const struct symbol_options *options, const char *path);
