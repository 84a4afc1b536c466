/*
 * Split DWARF. The binary holds only a skeleton of each unit, with its ranges and lines. The rest
 * is in a .dwo file, or in a .dwp package of many such files.
 */
#pragma once

#include "collapse/symbols/dwarf/unit_cache.h"

/* All zeros is a package with no units. */
struct package {
    struct dwarf_file file;
    struct section index;
    struct span index_bytes;
};

/* These two borrow ELF. */
void package_init(struct package *package, const struct elf_file *elf);
void split_file_init(struct dwarf_file *file, const struct elf_file *elf);
void package_deinit(struct package *package);

/* Makes PART the .dwo with that id, if the package has it. The part borrows from the package. */
bool package_find(const struct package *package, uint64_t id, struct dwarf_file *part);

/* Whether a .dwo or a part of a package holds the unit with that id. */
bool split_file_has_unit(const struct dwarf_file *file, uint64_t id);

/* The unit of FILE that belongs to SKELETON, or NULL. */
const struct unit *split_file_open_unit(struct dwarf_file *file, const struct unit *skeleton,
                                        struct unit_cache *cache);
