/* Where functions start and end, by the unwind table that even a stripped file keeps. */
#pragma once

#include "collapse/symbols/elf/elf_file.h"
#include "collapse/symbols/elf/symbol_table.h"

/* Fills an empty table with the functions in .eh_frame, named like `[NAME+0x4a10]`. */
void function_bounds_add(struct symbol_table *symbols, const struct elf_file *file,
                         struct span name);
