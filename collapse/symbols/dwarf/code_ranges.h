/* The addresses that an entry covers. */
#pragma once

#include "collapse/symbols/dwarf/unit.h"
#include "collapse/symbols/elf/ranges.h"

/*
 * When a linker discards code, it keeps the DWARF and puts 0, 1, -1 or -2 in place of the address.
 * Lengths and offsets from there can reach into code that was kept.
 */
static inline bool code_is_discarded(uint64_t address, uint8_t address_size) {
    return address <= 1 || address >= (address_size == 4 ? UINT32_MAX : UINT64_MAX) - 1;
}

/* Adds the ranges of an entry to RANGES with VALUE, except those of discarded code. */
void code_ranges_add(struct ranges *ranges, const struct unit *unit,
                     const struct attributes *attributes, uint32_t value);

/* Fills RANGES with the code of all units of a file, and sorts them. It reads on one thread. */
void code_ranges_of_file(struct ranges *ranges, const struct elf_file *elf);
