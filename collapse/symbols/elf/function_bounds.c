#include "collapse/symbols/elf/function_bounds.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/cursor.h"

enum { FORM_BITS = 0x0f };

struct table {
    const unsigned char *ident;
    Elf_Data *data;
    uint64_t address;
    struct span file_name;
};

static struct cursor cursor_over(const struct table *table, const uint8_t *start, size_t size) {
    bool is_little = table->ident[EI_DATA] == ELFDATA2LSB;
    return (struct cursor){.rest = {(const char *)start, size},
                           .swap = is_little != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)};
}

/* Linkers write addresses only in the forms of fixed size. Any other fails the cursor. */
static uint64_t take_number(const struct table *table, struct cursor *cursor, unsigned encoding) {
    switch (encoding & FORM_BITS) {
    case DW_EH_PE_absptr:
        return table->ident[EI_CLASS] == ELFCLASS64 ? cursor_u64(cursor) : cursor_u32(cursor);
    case DW_EH_PE_udata4:
        return cursor_u32(cursor);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)cursor_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_u64(cursor);
    default:
        cursor->failed = true;
        return 0;
    }
}

static unsigned take_encoding(struct cursor *cursor) {
    struct span byte = cursor_bytes(cursor, 1);
    return cursor->failed ? DW_EH_PE_omit : (uint8_t)byte.data[0];
}

/* How the entries that belong to the CIE at OFFSET write their addresses. */
static unsigned encoding_at(const struct table *table, Dwarf_Off offset) {
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    if (dwarf_next_cfi(table->ident, table->data, true, offset, &next, &entry) != 0 ||
        !dwarf_cfi_cie_p(&entry))
        return DW_EH_PE_omit;
    const char *letters = entry.cie.augmentation;
    if (letters[0] != 'z')
        return letters[0] ? DW_EH_PE_omit : DW_EH_PE_absptr;
    struct cursor values =
        cursor_over(table, entry.cie.augmentation_data, entry.cie.augmentation_data_size);
    while (*++letters) {
        if (*letters == 'R')
            return take_encoding(&values);
        if (*letters == 'P')
            take_number(table, &values, take_encoding(&values));
        else if (*letters == 'L')
            take_encoding(&values);
    }
    return DW_EH_PE_absptr;
}

static void add_function(struct symbol_table *symbols, const struct table *table,
                         const Dwarf_FDE *entry) {
    unsigned encoding = encoding_at(table, entry->CIE_pointer);
    unsigned base = encoding & ~(unsigned)FORM_BITS;
    if (entry->end < entry->start || (base != DW_EH_PE_pcrel && base != DW_EH_PE_absptr))
        return;
    struct cursor fields = cursor_over(table, entry->start, (size_t)(entry->end - entry->start));
    uint64_t start = take_number(table, &fields, encoding);
    uint64_t size = take_number(table, &fields, encoding);
    if (base == DW_EH_PE_pcrel)
        start += table->address + (uint64_t)(entry->start - (const uint8_t *)table->data->d_buf);
    if (fields.failed || !size)
        return;
    char *name = xasprintf("[%.*s+0x%" PRIx64 "]", SPAN_ARGS(table->file_name), start);
    symbol_table_add(symbols, arena_copy(&symbols->text, name, strlen(name)), start, size,
                     BINDING_LOCAL);
    free(name);
}

void function_bounds_add(struct symbol_table *symbols, const struct elf_file *file,
                         struct span name) {
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, ".eh_frame", &header);
    if (!section)
        return;
    struct table table = {.ident = (const unsigned char *)elf_getident(file->elf, NULL),
                          .data = MEMORY_CHECKED(elf_rawdata(section, NULL)),
                          .address = header.sh_addr,
                          .file_name = name};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next;
         table.data && table.data->d_buf &&
         dwarf_next_cfi(table.ident, table.data, true, at, &next, &entry) == 0 && next > at;
         at = next)
        if (!dwarf_cfi_cie_p(&entry))
            add_function(symbols, &table, &entry.fde);
    symbol_table_finish(symbols, 0);
}
