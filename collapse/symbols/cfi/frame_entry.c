#include "collapse/symbols/cfi/frame_entry.h"

#include <dwarf.h>

#include "collapse/symbols/dwarf/numbers.h"
#include "lib/base/alloc.h"

/*
 * The operands of each instruction: r is a register, n another LEB128 number, s a signed one,
 * b a block, a an address, and a digit that many bytes.
 */
static const char *const OPERANDS[] = {
    [DW_CFA_nop] = "",
    [DW_CFA_set_loc] = "a",
    [DW_CFA_advance_loc1] = "1",
    [DW_CFA_advance_loc2] = "2",
    [DW_CFA_advance_loc4] = "4",
    [DW_CFA_offset_extended] = "rn",
    [DW_CFA_restore_extended] = "r",
    [DW_CFA_undefined] = "r",
    [DW_CFA_same_value] = "r",
    [DW_CFA_register] = "rn",
    [DW_CFA_remember_state] = "",
    [DW_CFA_restore_state] = "",
    [DW_CFA_def_cfa] = "nn",
    [DW_CFA_def_cfa_register] = "n",
    [DW_CFA_def_cfa_offset] = "n",
    [DW_CFA_def_cfa_expression] = "b",
    [DW_CFA_expression] = "rb",
    [DW_CFA_offset_extended_sf] = "rs",
    [DW_CFA_def_cfa_sf] = "ns",
    [DW_CFA_def_cfa_offset_sf] = "s",
    [DW_CFA_val_offset] = "rn",
    [DW_CFA_val_offset_sf] = "rn",
    [DW_CFA_val_expression] = "rb",
    [DW_CFA_MIPS_advance_loc8] = "8",
    [DW_CFA_GNU_window_save] = "",
    [DW_CFA_GNU_args_size] = "n",
    [DW_CFA_GNU_negative_offset_extended] = "rn",
};

/* LEB128 numbers are refused if they are longer than libdw reads, as it would then go astray. */
static uint64_t read_number(struct cursor *cursor, bool is_signed) {
    size_t before = cursor->rest.size;
    uint64_t number = cursor_leb128(cursor, is_signed);
    if (before - cursor->rest.size > 10)
        cursor_fail(cursor);
    return number;
}

bool frame_instruction_read(struct cursor *cursor, unsigned address_size,
                            struct frame_instruction *instruction) {
    uint8_t opcode = cursor_u8(cursor);
    /* The two high bits mark three instructions that have a small operand in the low bits. */
    if (opcode >> 6) {
        *instruction = (struct frame_instruction){
            .opcode = opcode & 0xc0, .sets_register = opcode >> 7, .operands = {opcode & 0x3f}};
        if (instruction->opcode == DW_CFA_offset)
            instruction->operands[1] = read_number(cursor, false);
        return true;
    }
    const char *kinds = opcode < ARRAY_SIZE(OPERANDS) ? OPERANDS[opcode] : NULL;
    if (!kinds)
        return false;
    *instruction = (struct frame_instruction){.opcode = opcode, .sets_register = *kinds == 'r'};
    for (uint64_t *operand = instruction->operands; *kinds; kinds++, operand++) {
        if (*kinds == 'a' || is_digit(*kinds))
            *operand =
                cursor_unsigned(cursor, *kinds == 'a' ? address_size : (unsigned)*kinds - '0');
        else if (*kinds == 'b')
            cursor_bytes(cursor, read_number(cursor, false));
        else
            *operand = read_number(cursor, *kinds == 's');
    }
    return true;
}

/* The size of a pointer in that encoding, or 0 for one that compilers do not use. */
static unsigned pointer_size(const struct frame_section *section, uint8_t encoding) {
    if ((encoding & 0x70) == DW_EH_PE_aligned)
        return 0;
    switch (encoding & 7) {
    case DW_EH_PE_absptr:
        return section->identity[EI_CLASS] == ELFCLASS32 ? 4 : 8;
    case DW_EH_PE_udata2:
        return 2;
    case DW_EH_PE_udata4:
        return 4;
    case DW_EH_PE_udata8:
        return 8;
    default:
        return 0;
    }
}

static struct cursor between(const uint8_t *start, const uint8_t *end) {
    return (struct cursor){.rest =
                               span_between((const char *)start, (const char *)MAX(start, end))};
}

/* The size of the addresses in the functions of a common entry, or 0 if it is not known. */
static unsigned address_size_of(const struct frame_section *section, const Dwarf_CIE *common) {
    unsigned size = pointer_size(section, DW_EH_PE_absptr);
    if (common->augmentation[0] != 'z')
        return common->augmentation[0] ? 0 : size;
    struct cursor data = between(common->augmentation_data, common->initial_instructions);
    for (const char *letter = common->augmentation + 1; *letter; letter++) {
        if (*letter == 'R')
            size = pointer_size(section, cursor_u8(&data));
        else if (*letter == 'L')
            cursor_u8(&data);
        else if (*letter == 'P' &&
                 !cursor_bytes(&data, pointer_size(section, cursor_u8(&data))).size)
            return 0;
        else if (*letter != 'P' && *letter != 'S')
            break;
    }
    return data.failed ? 0 : size;
}

int frame_entry_read(const struct frame_section *section, uint64_t offset, Dwarf_Off *next,
                     Dwarf_CFI_Entry *entry) {
    Elf_Data data = {.d_buf = (void *)section->bytes.data, .d_size = section->bytes.size};
    if (offset >= section->bytes.size)
        return 1;
    return dwarf_next_cfi(section->identity, &data, section->is_eh_frame, offset, next, entry);
}

bool frame_program_init(struct frame_program *program, const struct frame_section *section,
                        const Dwarf_FDE *function) {
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    if (frame_entry_read(section, function->CIE_pointer, &next, &entry) != 0 ||
        !dwarf_cfi_cie_p(&entry))
        return false;
    const Dwarf_CIE *common = &entry.cie;
    *program = (struct frame_program){
        .common = between(common->initial_instructions, common->initial_instructions_end),
        .own = between(function->start, function->end),
        .common_size = next - function->CIE_pointer,
        .address_size = address_size_of(section, common),
        .code_factor = common->code_alignment_factor,
        .data_factor = common->data_alignment_factor,
    };
    program->bounds = cursor_part(&program->own, UINT64_C(2) * program->address_size);
    if (common->augmentation[0] == 'z')
        cursor_bytes(&program->own, read_number(&program->own, false));
    return true;
}
