/* Opens the further files that a binary's DWARF refers to, and checks that they belong to it. */
#pragma once

#include "collapse/symbols/dwarf/split.h"
#include "collapse/symbols/search.h"

/* A binary, and the way to search for its files. All of it is borrowed. */
struct companion_search {
    const struct symbol_options *options;
    const struct elf_file *binary;
    const struct elf_file *debug; /* Its separate debug file, or NULL. */
};

/* The file that holds the binary's own DWARF. */
static inline const struct elf_file *companions_main_file(const struct companion_search *search) {
    return search->debug ? search->debug : search->binary;
}

/*
 * These return NULL if there is no such file, and otherwise the caller closes it.
 *
 * The file that dwz moved shared DWARF into. *NAME is what the binary calls it, or NULL, and
 * the caller frees it.
 */
struct elf_file *companions_open_alternate(const struct companion_search *search, char **name);

/* The binary's .dwp. If there is one, PACKAGE is made from it. */
struct elf_file *companions_open_package(const struct companion_search *search,
                                         struct package *package);

/* The .dwo of SKELETON. If there is one, FILE is made from it. */
struct elf_file *companions_open_dwo(const struct companion_search *search,
                                     const struct unit *skeleton, struct dwarf_file *file);
