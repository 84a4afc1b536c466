/* The entries of .eh_frame and .debug_frame, each of which describes one function. */
#pragma once

#include <elfutils/libdw.h>

#include "lib/base/cursor.h"

/* The contents of .eh_frame or .debug_frame. */
struct frame_section {
    struct span bytes;
    const unsigned char *identity; /* The first bytes of its ELF file. */
    bool is_eh_frame;
};

/* Returns what dwarf_next_cfi does. */
int frame_entry_read(const struct frame_section *section, uint64_t offset, Dwarf_Off *next,
                     Dwarf_CFI_Entry *entry);

/* A function's entry, joined with the common entry that it refers to. */
struct frame_program {
    struct cursor bounds; /* The function's address and its size. */
    struct cursor common; /* These instructions run before its own. */
    struct cursor own;
    uint64_t common_size;  /* Of the whole common entry. */
    unsigned address_size; /* 0 if it is not known. */
    uint64_t code_factor;
    int64_t data_factor;
};

/* Returns false if the common entry cannot be read. */
bool frame_program_init(struct frame_program *program, const struct frame_section *section,
                        const Dwarf_FDE *function);

struct frame_instruction {
    uint8_t opcode;     /* Without an operand that is packed into it. */
    bool sets_register; /* The first operand is the register whose rule it sets. */
    uint64_t operands[2];
};

/* Returns false at an opcode that is not known. Numbers are read as little-endian. */
bool frame_instruction_read(struct cursor *cursor, unsigned address_size,
                            struct frame_instruction *instruction);
