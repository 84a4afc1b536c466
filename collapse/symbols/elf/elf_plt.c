#include "collapse/symbols/elf/elf_plt.h"

#include <stdlib.h>

#include "collapse/symbols/elf/elf_symbols.h"
#include "lib/base/buffer.h"
#include "lib/base/id_map.h"

struct plt {
    const struct elf_file *file;
    plt_slots *slots;
    struct id_map entries; /* GOT addresses, those of .rela.plt first and in its order. */
    VECTOR(struct plt_slot) targets;
    size_t lazy_count;
};

static bool get_relocation(Elf_Data *data, bool with_addend, int at, GElf_Rela *relocation) {
    GElf_Rel plain;
    if (with_addend)
        return gelf_getrela(data, at, relocation) != NULL;
    if (!gelf_getrel(data, at, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static void read_relocations(struct plt *plt, const char *section, bool only_named) {
    Elf *elf = plt->file->elf;
    GElf_Shdr header, symbols_header = {0};
    Elf_Data *data =
        MEMORY_CHECKED(elf_getdata(elf_file_section(plt->file, section, &header), NULL));
    Elf_Data *symbols =
        MEMORY_CHECKED(elf_getdata(elf_file_section(plt->file, ".dynsym", &symbols_header), NULL));
    GElf_Rela relocation;
    for (int i = 0; data && get_relocation(data, header.sh_type == SHT_RELA, i, &relocation); i++) {
        GElf_Sym symbol;
        int index = (int)GELF_R_SYM(relocation.r_info);
        const char *name =
            index && gelf_getsym(symbols, index, &symbol)
                ? MEMORY_CHECKED(elf_strptr(elf, symbols_header.sh_link, symbol.st_name))
                : NULL;
        if (name || !only_named)
            *ID_MAP_ITEM(&plt->entries, plt->targets, relocation.r_offset) =
                (struct plt_slot){.name = name, .resolver = (uint64_t)relocation.r_addend};
    }
}

static void add_slot(struct plt *plt, uint32_t id, uint64_t start, uint64_t size) {
    if (id >= plt->targets.count)
        return;
    struct plt_slot *slot = VECTOR_PUSH(*plt->slots);
    *slot = plt->targets.items[id];
    slot->start = start;
    slot->size = size;
}

static int32_t little_endian_32(const char *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return (int32_t)le32toh(value);
}

/* A slot is `jmp *entry(%rip)`, or with branch tracking `push $index`, after optional prefixes. */
static uint32_t x86_64_target(const struct plt *plt, struct span slot, uint64_t address) {
    struct span code = slot;
    span_eat(&code, SPAN("\xf3\x0f\x1e\xfa"));
    span_eat(&code, SPAN("\xf2"));
    if (code.size >= 6 && span_eat(&code, SPAN("\xff\x25"))) {
        uint64_t next = address + (uint64_t)(code.data + 4 - slot.data);
        return id_map_find(&plt->entries, next + (uint64_t)(int64_t)little_endian_32(code.data));
    }
    return code.size >= 5 && span_eat(&code, SPAN("\x68")) ? (uint32_t)little_endian_32(code.data)
                                                           : NO_ID;
}

static void add_x86_64(struct plt *plt, const char *section, uint64_t usual_size) {
    GElf_Shdr header;
    if (!elf_file_section(plt->file, section, &header))
        return;
    struct span code = elf_file_contents(plt->file, section);
    uint64_t size =
        header.sh_entsize >= 8 && header.sh_entsize <= 32 ? header.sh_entsize : usual_size;
    /* A static program states no size, and its slots are only a jump and a two-byte nop. */
    if (span_starts(code, SPAN("\xff\x25")) && code.size >= 8 &&
        memcmp(code.data + 6, "\x66\x90", 2) == 0)
        size = 8;
    for (uint64_t at = 0; at + size <= code.size; at += size)
        add_slot(plt, x86_64_target(plt, (struct span){code.data + at, size}, header.sh_addr + at),
                 header.sh_addr + at, size);
}

/* A slot is `adrp x16; ldr x17, [x16, #offset]; add; br`, and longer with branch protection. */
static void add_aarch64(struct plt *plt, const char *section) {
    GElf_Shdr header;
    if (!elf_file_section(plt->file, section, &header))
        return;
    struct span code = elf_file_contents(plt->file, section);
    for (uint64_t at = 0; at + 16 <= code.size; at += 4) {
        uint32_t adrp = (uint32_t)little_endian_32(code.data + at);
        uint32_t load = (uint32_t)little_endian_32(code.data + at + 4);
        if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
            continue;
        uint64_t entry =
            aarch64_page(adrp, header.sh_addr + at) + (load >> 10 & 0xfff) * UINT64_C(8);
        uint64_t landing = at && memcmp(code.data + at - 4, "\x5f\x24\x03\xd5", 4) == 0 ? 4 : 0;
        uint64_t check = memcmp(code.data + at + 12, "\x9f\x21\x03\xd5", 4) == 0 ? 4 : 0;
        add_slot(plt, id_map_find(&plt->entries, entry), header.sh_addr + at - landing,
                 16 + landing + check);
    }
}

/* On other machines, the slots follow a header in the order of their relocations. */
static void add_in_order(struct plt *plt, uint64_t header_size, uint64_t slot_size) {
    GElf_Shdr header;
    if (!elf_file_section(plt->file, ".plt", &header))
        return;
    for (uint32_t i = 0; i < plt->lazy_count && header_size + (i + 1) * slot_size <= header.sh_size;
         i++)
        add_slot(plt, i, header.sh_addr + header_size + i * slot_size, slot_size);
}

void elf_plt_read(plt_slots *slots, const struct elf_file *file) {
    struct plt plt = {.file = file, .slots = slots};
    GElf_Ehdr header;
    int machine = gelf_getehdr(file->elf, &header) ? header.e_machine : EM_NONE;
    read_relocations(&plt, ".rela.plt", false);
    read_relocations(&plt, ".rel.plt", false);
    plt.lazy_count = plt.targets.count;
    if (machine == EM_X86_64) {
        read_relocations(&plt, ".rela.dyn", true);
        add_x86_64(&plt, ".plt", 16);
        add_x86_64(&plt, ".plt.sec", 16);
        add_x86_64(&plt, ".plt.got", 8);
    } else if (machine == EM_AARCH64) {
        add_aarch64(&plt, ".plt");
        add_aarch64(&plt, ".iplt");
    } else if (machine == EM_RISCV) {
        add_in_order(&plt, 32, 16);
    } else if (machine == EM_ARM) {
        add_in_order(&plt, 20, 12);
    } else if (machine == EM_386) {
        add_in_order(&plt, 16, 16);
    }
    id_map_deinit(&plt.entries);
    free(plt.targets.items);
}

static const char *resolver_name(struct symbol_table *resolvers, const struct elf_file *file,
                                 uint64_t address) {
    if (!resolvers->entries.count) {
        elf_symbols_add(resolvers, file, ".dynsym");
        elf_symbols_add(resolvers, file, ".symtab");
        symbol_table_finish(resolvers, 0);
    }
    struct symbol symbol = symbol_table_find(resolvers, address);
    return symbol.start == address ? symbol.name : NULL;
}

void elf_symbols_add_plt(struct symbol_table *table, const struct elf_file *file) {
    plt_slots slots = {0};
    struct symbol_table resolvers = {0};
    elf_plt_read(&slots, file);
    for (size_t i = 0; i < slots.count; i++) {
        const struct plt_slot *slot = &slots.items[i];
        const char *name =
            slot->name ? slot->name : resolver_name(&resolvers, file, slot->resolver);
        char *text = xasprintf("%s@plt", name ? name : "ifunc");
        symbol_table_add(table, arena_copy(&table->text, text, strlen(text)), slot->start,
                         slot->size, BINDING_GLOBAL);
        free(text);
    }
    symbol_table_deinit(&resolvers);
    free(slots.items);
}
