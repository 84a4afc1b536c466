#include "collapse/readers/perf_data/unwind/expression.h"

#include <dwarf.h>

enum { STACK_DEPTH = 16 };

static bool is_between(uint8_t atom, int first, int last) {
    return atom >= first && atom <= last;
}

static bool read_register(const struct cpu_state *state, uint64_t number, uint64_t offset,
                          uint64_t *value) {
    if (number >= MOST_REGISTERS)
        return false;
    *value = state->registers[number] + offset;
    return true;
}

/* The operations that take nothing from the stack and give one value. */
static bool produce(const Dwarf_Op *op, const struct cpu_state *state, uint64_t cfa,
                    uint64_t *value) {
    if (is_between(op->atom, DW_OP_breg0, DW_OP_breg31))
        return read_register(state, op->atom - DW_OP_breg0, op->number, value);
    if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
        return read_register(state, op->number, op->atom == DW_OP_bregx ? op->number2 : 0, value);
    bool literal = is_between(op->atom, DW_OP_lit0, DW_OP_lit31);
    *value = literal                            ? (uint64_t)op->atom - DW_OP_lit0
             : op->atom == DW_OP_call_frame_cfa ? cfa
                                                : op->number;
    return literal || op->atom == DW_OP_call_frame_cfa ||
           is_between(op->atom, DW_OP_const1u, DW_OP_consts);
}

static bool combine(uint8_t atom, uint64_t *a, uint64_t b) {
    switch (atom) {
    case DW_OP_plus:
        *a += b;
        return true;
    case DW_OP_minus:
        *a -= b;
        return true;
    case DW_OP_mul:
        *a *= b;
        return true;
    case DW_OP_and:
        *a &= b;
        return true;
    case DW_OP_or:
        *a |= b;
        return true;
    case DW_OP_shl:
        *a <<= b % 64;
        return true;
    case DW_OP_shr:
        *a >>= b % 64;
        return true;
    case DW_OP_ge:
        *a = (int64_t)*a >= (int64_t)b;
        return true;
    case DW_OP_lt:
        *a = (int64_t)*a < (int64_t)b;
        return true;
    default:
        return false;
    }
}

bool expression_evaluate(const Dwarf_Op *ops, size_t count, const struct cpu_state *state,
                         uint64_t cfa, uint64_t *result, bool *is_value) {
    uint64_t stack[STACK_DEPTH];
    size_t depth = 0;
    *is_value = false;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        *is_value |= op->atom == DW_OP_stack_value || op->atom == DW_OP_regx;
        if (op->atom == DW_OP_stack_value)
            continue;
        if (depth < STACK_DEPTH && produce(op, state, cfa, &stack[depth]))
            depth++;
        else if (depth && op->atom == DW_OP_plus_uconst)
            stack[depth - 1] += op->number;
        else if ((depth && op->atom == DW_OP_drop) ||
                 (depth > 1 && combine(op->atom, &stack[depth - 2], stack[depth - 1])))
            depth--;
        else if (!depth || op->atom != DW_OP_deref ||
                 !cpu_state_read(state, stack[depth - 1], &stack[depth - 1]))
            return false;
    }
    if (depth)
        *result = stack[depth - 1];
    return depth > 0;
}
