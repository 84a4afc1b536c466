/* A PLT slot has no symbol. It is known by the relocation of the GOT entry that it jumps through.
 */
#pragma once

#include "collapse/symbols/elf/elf_file.h"

struct plt_slot {
    uint64_t start;
    uint64_t size;
    const char *name; /* NULL for an IFUNC of the file itself, which is known by its resolver. */
    uint64_t resolver;
};

typedef VECTOR(struct plt_slot) plt_slots;

/* Appends the slots of all procedure linkage tables. Their names are borrowed from the file. */
void elf_plt_read(plt_slots *slots, const struct elf_file *file);

/* The address that an `adrp` instruction at ADDRESS computes. */
static inline uint64_t aarch64_page(uint32_t adrp, uint64_t address) {
    uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
    return (address & ~UINT64_C(0xfff)) + (((pages ^ 0x100000) - 0x100000) << 12);
}
