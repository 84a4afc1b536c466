/* The paths at which an ELF file may be, in the order in which they are tried. */
#pragma once

#include "collapse/symbols/files/debuginfod.h"
#include "collapse/symbols/files/store.h"
#include "collapse/symbols/files/symbol_options.h"

struct candidate {
    const char *root; /* A container's, or NULL. */
    char *path;
};

/* Set the first group of members and zero the rest. */
struct candidates {
    const struct symbol_options *options;
    const char *container; /* The root of a container to look in first, or NULL. */
    bool (*accept)(const struct elf_file *file, const void *context);
    const void *context;

    VECTOR(struct candidate) list;
};

/* Takes over PATH, which may be NULL. ROOT is a container's, or NULL. */
void candidates_add(struct candidates *candidates, const char *root, char *path);

/* Adds a path of the recorded machine: in the container, and then under --symfs or as it is. */
void candidates_add_recorded(struct candidates *candidates, const char *format, ...)
    PRINTF_LIKE(2, 3);

/* Adds ID's entry in /usr/lib/debug/.build-id. */
void candidates_add_build_id(struct candidates *candidates, const struct build_id *id,
                             const char *ending);

/* The first file that is accepted, or NULL. Either way the list is emptied and freed. */
struct elf_file *candidates_open(struct candidates *candidates);

/* The same for debuginfod's cache and then, under --debuginfod, its servers. NAME is for people. */
struct elf_file *candidates_fetch(struct candidates *candidates, enum debuginfod_kind kind,
                                  const struct build_id *id, const char *name);

/*
 * Notes that FILE, or ABSENCE if it is NULL, is the answer to QUESTION, and saves it under
 * --save-symbols. NAME is for people. Returns FILE.
 */
struct elf_file *candidates_settle(const struct symbol_options *options, uint64_t question,
                                   const char *name, struct elf_file *file, enum absence absence);
