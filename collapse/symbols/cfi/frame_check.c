#include "collapse/symbols/cfi/frame_check.h"

#include <dwarf.h>

enum { MOST_REGISTERS = 8192, MOST_SAVED_STATES = 64, LONGEST_COMMON_ENTRY = 1024 };

static bool check_instructions(struct cursor cursor, unsigned address_size) {
    for (int saved = 0; cursor.rest.size;) {
        struct frame_instruction step;
        if (!frame_instruction_read(&cursor, address_size, &step))
            return true; /* libdw stops here too. */
        saved += (step.opcode == DW_CFA_remember_state) - (step.opcode == DW_CFA_restore_state);
        if (saved > MOST_SAVED_STATES || (step.sets_register && step.operands[0] >= MOST_REGISTERS))
            return false;
    }
    return !cursor.failed;
}

static bool check_function(const struct frame_section *section, const Dwarf_FDE *function) {
    struct frame_program program;
    if (!frame_program_init(&program, section, function))
        return true; /* libdw refuses it too. */
    return program.address_size && program.common_size <= LONGEST_COMMON_ENTRY &&
           check_instructions(program.own, program.address_size) &&
           check_instructions(program.common, program.address_size);
}

bool frame_check_function(const struct frame_section *section, uint64_t offset) {
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    return frame_entry_read(section, offset, &next, &entry) == 0 && !dwarf_cfi_cie_p(&entry) &&
           check_function(section, &entry.fde);
}

bool frame_check_all(const struct frame_section *section) {
    for (Dwarf_Off offset = 0, next = 0;; offset = next) {
        Dwarf_CFI_Entry entry;
        int result = frame_entry_read(section, offset, &next, &entry);
        if (result == 0 && !dwarf_cfi_cie_p(&entry) && !check_function(section, &entry.fde))
            return false;
        if (result > 0 || next <= offset)
            return true;
    }
}
