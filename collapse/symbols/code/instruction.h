/* As much of x86-64 and aarch64 machine code as shows where control goes. */
#pragma once

#include "lib/base/span.h"

enum instruction_kind {
    INSTRUCTION_OTHER,
    INSTRUCTION_CALL,
    INSTRUCTION_JUMP,
    INSTRUCTION_BRANCH, /* A jump with a condition. */
    INSTRUCTION_RETURN,
    INSTRUCTION_ADDRESS,      /* It puts its target in a register. */
    INSTRUCTION_ENTERS_FRAME, /* It points the frame pointer into the stack. */
    INSTRUCTION_LEAVES_FRAME, /* It takes the frame pointer off the stack. */
};

struct instruction {
    enum instruction_kind kind;
    uint64_t target; /* 0 if it is indirect. */
};

/* Set the first three members and zero the rest. */
struct instruction_reader {
    bool is_aarch64;
    struct span code;
    uint64_t address;   /* Of the code that is left. */
    uint64_t pages[32]; /* What `adrp` last put in each register. */
};

/*
 * Reads on to the next instruction of a kind that has a name, or else to the last. Returns false at
 * the end, and if it meets bytes that are no instruction, which then stay in the code.
 */
bool instruction_read(struct instruction_reader *reader, struct instruction *instruction);

/* Reads the first instruction of CODE alone. Returns its size, or 0 if the bytes are none. */
size_t instruction_read_one(bool is_aarch64, struct span code, uint64_t address,
                            struct instruction *instruction);
