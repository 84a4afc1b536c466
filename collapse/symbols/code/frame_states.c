#include "collapse/symbols/code/frame_states.h"

#include <dwarf.h>

enum { X86_FP = 6, X86_SP = 7, ARM_FP = 29, ARM_LINK = 30, MOST_REMEMBERED = 16 };

/* Places are offsets from the CFA, which is the caller's stack pointer, and 0 for "not saved". */
struct row {
    uint64_t cfa_register;
    uint64_t cfa_offset;
    uint64_t fp_place;
    uint64_t link_place;
};

struct interpreter {
    struct row row;
    struct row remembered[MOST_REMEMBERED];
    size_t depth;
    uint64_t offset;
};

static enum frame_state state_of(const struct row *row, bool is_aarch64) {
    /* Compilers for aarch64 count from the stack pointer even in a function that has a record. */
    if (is_aarch64)
        return row->fp_place && row->link_place == row->fp_place + 8 ? RECORD_PRESENT
               : row->fp_place                                       ? RECORD_UNKNOWN
                                                                     : RECORD_ABSENT;
    return row->cfa_register == X86_SP                            ? RECORD_ABSENT
           : row->cfa_register == X86_FP && row->cfa_offset == 16 ? RECORD_PRESENT
                                                                  : RECORD_UNKNOWN;
}

static void set_place(struct row *row, const struct frame_instruction *step, uint64_t factor) {
    enum { ELSEWHERE = 1 };
    uint64_t place = ELSEWHERE;
    if (step->opcode == DW_CFA_offset || step->opcode == DW_CFA_offset_extended ||
        step->opcode == DW_CFA_offset_extended_sf)
        place = step->operands[1] * factor;
    else if (step->opcode == DW_CFA_restore || step->opcode == DW_CFA_restore_extended ||
             step->opcode == DW_CFA_same_value)
        place = 0;
    if (step->operands[0] == ARM_FP)
        row->fp_place = place;
    else if (step->operands[0] == ARM_LINK)
        row->link_place = place;
}

/* Returns false if the rules from here on cannot be known. */
static bool run(struct interpreter *interpreter, const struct frame_program *program,
                const struct frame_instruction *step) {
    struct row *row = &interpreter->row;
    uint64_t first = step->operands[0], factor = (uint64_t)program->data_factor;
    switch (step->opcode) {
    case DW_CFA_advance_loc:
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        interpreter->offset += first * (uint32_t)program->code_factor;
        return interpreter->offset <= UINT32_MAX;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        row->cfa_register = first;
        row->cfa_offset = step->operands[1] * (step->opcode == DW_CFA_def_cfa ? 1 : factor);
        return true;
    case DW_CFA_def_cfa_register:
        row->cfa_register = first;
        return true;
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
        row->cfa_offset = first * (step->opcode == DW_CFA_def_cfa_offset ? 1 : factor);
        return true;
    case DW_CFA_def_cfa_expression:
        row->cfa_register = UINT64_MAX;
        return true;
    case DW_CFA_remember_state:
        if (interpreter->depth == MOST_REMEMBERED)
            return false;
        interpreter->remembered[interpreter->depth++] = *row;
        return true;
    case DW_CFA_restore_state:
        if (!interpreter->depth)
            return false;
        *row = interpreter->remembered[--interpreter->depth];
        return true;
    default:
        if (step->sets_register)
            set_place(row, step, factor);
        return step->opcode != DW_CFA_set_loc && step->opcode != DW_CFA_MIPS_advance_loc8;
    }
}

void frame_states_read(frame_changes *changes, struct frame_program program, bool is_aarch64) {
    struct interpreter interpreter = {0};
    *VECTOR_PUSH(*changes) = (struct frame_change){.state = RECORD_UNKNOWN};
    for (bool is_known = true; is_known && (program.common.rest.size || program.own.rest.size);) {
        struct cursor *cursor = program.common.rest.size ? &program.common : &program.own;
        struct frame_instruction step;
        uint32_t from = (uint32_t)interpreter.offset;
        is_known = frame_instruction_read(cursor, program.address_size, &step) && !cursor->failed &&
                   run(&interpreter, &program, &step);
        enum frame_state state = is_known ? state_of(&interpreter.row, is_aarch64) : RECORD_UNKNOWN;
        if (VECTOR_LAST(*changes).from == from)
            VECTOR_LAST(*changes).state = state;
        else if (VECTOR_LAST(*changes).state != state)
            *VECTOR_PUSH(*changes) = (struct frame_change){from, state};
    }
}

enum frame_state frame_state_at(const struct frame_change *changes, size_t count, uint64_t offset) {
    while (count > 1) {
        size_t half = count / 2;
        changes += changes[half].from <= offset ? half : 0;
        count -= half;
    }
    return changes->state;
}
