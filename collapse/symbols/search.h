/* Finds the debug files of a binary, and makes sure that they are the right ones. */
#pragma once

#include "collapse/symbols/elf/elf_file.h"
#include "collapse/symbols/files/symbol_options.h"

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
