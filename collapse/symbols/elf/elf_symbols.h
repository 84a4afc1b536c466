/* The symbols of ELF files. Their names are borrowed from the file, which must stay open. */
#pragma once

#include "collapse/symbols/elf/elf_file.h"
#include "collapse/symbols/elf/symbol_table.h"

/* SECTION is ".symtab" or ".dynsym". Returns whether the file has it. */
bool elf_symbols_add(struct symbol_table *table, const struct elf_file *file, const char *section);

/* Adds `name@plt` for each slot of the procedure linkage tables. */
void elf_symbols_add_plt(struct symbol_table *table, const struct elf_file *file);
