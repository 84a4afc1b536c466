/* The DWARF expressions that call frame information uses, over a sample's registers and stack. */
#pragma once

#include <elfutils/libdw.h>

#include "lib/base/cursor.h"

enum { MOST_REGISTERS = 33 };

struct cpu_state {
    uint64_t registers[MOST_REGISTERS]; /* By DWARF's numbers. */
    uint64_t stack_address;
    struct span stack;
    bool swap;
};

/* Fails outside the part of the stack that the sample holds. */
static inline bool cpu_state_read(const struct cpu_state *state, uint64_t address,
                                  uint64_t *value) {
    uint64_t offset = address - state->stack_address;
    if (state->stack.size < sizeof *value || offset > state->stack.size - sizeof *value)
        return false;
    *value = load_u64(state->stack.data + offset, state->swap);
    return true;
}

/* *IS_VALUE says whether the result is a register's value itself, and not where it is saved. */
bool expression_evaluate(const Dwarf_Op *ops, size_t count, const struct cpu_state *state,
                         uint64_t cfa, uint64_t *result, bool *is_value);
