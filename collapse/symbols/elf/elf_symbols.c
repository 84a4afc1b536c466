#include "collapse/symbols/elf/elf_symbols.h"

static bool is_wanted(Elf *elf, const GElf_Sym *symbol) {
    int type = GELF_ST_TYPE(symbol->st_info), visibility = GELF_ST_VISIBILITY(symbol->st_other);
    GElf_Shdr section;
    if (!symbol->st_name || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
        return false;
    if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT)
        return true;
    /* Assembly labels have no type. */
    return type == STT_NOTYPE && visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
           gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
           (section.sh_flags & SHF_EXECINSTR);
}

static enum binding binding_of(const GElf_Sym *symbol) {
    int binding = GELF_ST_BIND(symbol->st_info);
    return binding == STB_WEAK     ? BINDING_WEAK
           : binding == STB_GLOBAL ? BINDING_GLOBAL
                                   : BINDING_LOCAL;
}

/* Arm and RISC-V mark the kinds of code with `$x`, `$t.1` and the like. */
static bool is_mapping_symbol(const GElf_Sym *symbol, const char *name) {
    return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && name[0] == '$' && name[1] &&
           strchr("adtx", name[1]);
}

bool elf_symbols_add(struct symbol_table *table, const struct elf_file *file, const char *section) {
    GElf_Shdr header;
    GElf_Ehdr file_header;
    Elf_Data *symbols = MEMORY_CHECKED(elf_getdata(elf_file_section(file, section, &header), NULL));
    if (!symbols || !gelf_getehdr(file->elf, &file_header))
        return false;
    Elf_Data *strings = MEMORY_CHECKED(elf_getdata(elf_getscn(file->elf, header.sh_link), NULL));
    if (!strings || !strings->d_buf || span_last((struct span){strings->d_buf, strings->d_size}))
        return false;
    /* The dynamic symbols and the PLT slots mostly follow, and are fewer. */
    size_t count = symbols->d_size / sizeof(Elf64_Sym);
    symbol_table_reserve(table,
                         table->entries.count + (header.sh_type == SHT_SYMTAB ? 2 * count : count));
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        if (symbol.st_name >= strings->d_size || !is_wanted(file->elf, &symbol))
            continue;
        const char *name = (const char *)strings->d_buf + symbol.st_name;
        bool thumb = file_header.e_machine == EM_ARM && GELF_ST_TYPE(symbol.st_info) == STT_FUNC;
        if (is_mapping_symbol(&symbol, name))
            continue;
        if (symbol.st_info == GELF_ST_INFO(STB_LOCAL, STT_NOTYPE) && !symbol.st_size)
            symbol_table_add_label(table, name, symbol.st_value);
        else
            symbol_table_add(table, name, symbol.st_value & ~(uint64_t)thumb, symbol.st_size,
                             binding_of(&symbol));
    }
    return true;
}
