/*
 * The text of /proc/kallsyms, by address. It has a hundred thousand lines and more, of which a
 * recording needs a few hundred, so a symbol costs no more than its start and a pointer.
 */
#pragma once

#include "collapse/symbols/elf/symbol_table.h"
#include "lib/base/buffer.h"
#include "lib/base/names.h"

struct kernel_symbol {
    uint64_t start;
    const char *name;
};

/* The symbols of the kernel itself or of one module, in order of address. */
struct kallsyms_part {
    VECTOR(struct kernel_symbol) symbols;
};

/* All zeros has no parts. */
struct kallsyms {
    struct buffer text;
    struct names module_names; /* The first is empty, and stands for the kernel itself. */
    VECTOR(struct kallsyms_part) parts;
};

void kallsyms_deinit(struct kallsyms *kallsyms);

/*
 * Replaces the symbols with those in the file. Returns false if PATH is NULL, cannot be read, or
 * gives no address in the kernel itself.
 */
bool kallsyms_read(struct kallsyms *kallsyms, const char *path);

/* Appends the text as it was in the file. */
void kallsyms_write(const struct kallsyms *kallsyms, struct buffer *out);

/* An empty name is the kernel itself. Returns NULL if the module has no symbols. */
const struct kallsyms_part *kallsyms_part(const struct kallsyms *kallsyms, struct span module);

/* A symbol reaches to the next one. Of several at one address the last is taken, as perf does. */
struct symbol kallsyms_find(const struct kallsyms_part *part, uint64_t address);

/* A linear search. */
bool kallsyms_address_of(const struct kallsyms_part *part, const char *name, uint64_t *address);
