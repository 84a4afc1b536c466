#include "collapse/symbols/code_units.h"

#include <inttypes.h>
#include <stdlib.h>

void code_units_deinit(struct code_units *units) {
    for (size_t i = 0; i < units->inputs.count; i++)
        modules_deinit(&units->inputs.items[i]);
    free(units->inputs.items);
    for (size_t i = 0; i < units->list.count; i++)
        symbol_table_deinit(&units->list.items[i].slots);
    free(units->list.items);
    names_deinit(&units->keys);
}

static uint32_t machine_of(const struct elf_file *file) {
    GElf_Ehdr header;
    return gelf_getehdr(file->elf, &header) ? header.e_machine : EM_NONE;
}

/* Several inputs that ran the same code share its unit. */
static char *key_of(const struct module *module) {
    if (!module->binary)
        return xasprintf("%" PRIx64 " %s", module->jit_dump.loads.items[0].time,
                         module->identity.path);
    const struct elf_file *file = module->binary->file;
    char id[2 * sizeof file->build_id.bytes + 1];
    build_id_format(&file->build_id, id);
    return xasprintf("%s %s", id[0] || !file->path ? id : file->path, module->identity.path);
}

uint64_t code_units_add(struct code_units *units, struct module *module) {
    if (module->only_adds_source || (!module->binary && !module->jit_dump.loads.count))
        return 0;
    char *key = key_of(module);
    pthread_mutex_lock(&units->lock);
    uint32_t id = names_intern(&units->keys, span_of(key));
    if (id == units->list.count)
        *VECTOR_PUSH(units->list) = (struct code_unit){.module = module};
    if (module->binary)
        units->machine = machine_of(module->binary->file);
    pthread_mutex_unlock(&units->lock);
    free(key);
    return (uint64_t)id + 1;
}

void code_units_keep(struct code_units *units, struct modules *modules) {
    *VECTOR_PUSH(units->inputs) = *modules;
    *modules = (struct modules){0};
}

struct code_place code_units_place(uint64_t unit, const struct module *module,
                                   const struct resolution *found, uint64_t offset, bool returns) {
    if (module->kind == MODULE_JIT_DUMP) {
        uint32_t load = (uint32_t)(offset >> 32), within = (uint32_t)offset;
        return (struct code_place){unit, (uint64_t)load + 1,
                                   module->jit_dump.loads.items[load].start + within -
                                       (returns && within)};
    }
    if (!found->binary)
        return (struct code_place){0};
    return (struct code_place){unit, found->symbol.name ? found->symbol.start : 0,
                               found->address - (returns && found->address != found->symbol.start)};
}

const struct module *code_units_find_changed(const struct code_units *units) {
    for (size_t i = 0; i < units->inputs.count; i++) {
        for (size_t id = 0; id < units->inputs.items[i].list.count; id++) {
            const struct module *module = units->inputs.items[i].list.items[id];
            enum absence absence = module_absence(module);
            if (module->kind == MODULE_FILE &&
                (absence == ABSENCE_REBUILT || absence == ABSENCE_ANOTHER_BUILD ||
                 absence == ABSENCE_ANOTHER_FILE))
                return module;
        }
    }
    return NULL;
}

/* A symbol with no size reaches to the next, which may be past its section. */
static uint64_t end_of_section(const struct elf_file *file, uint64_t address) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (MEMORY_CHECKED(gelf_getshdr(section, &header)) && (header.sh_flags & SHF_EXECINSTR) &&
            address - header.sh_addr < header.sh_size)
            return header.sh_addr + header.sh_size;
    return UINT64_MAX;
}

/* As much from START to END as the file holds. */
static struct span bytes_at(const struct elf_file *file, uint64_t start, uint64_t end) {
    struct span whole = elf_file_bytes(file);
    for (size_t i = 0; i < file->loaded.count; i++) {
        const GElf_Phdr *segment = &file->loaded.items[i];
        uint64_t skipped = start - segment->p_vaddr, offset = segment->p_offset + skipped;
        if (skipped < segment->p_filesz && offset < whole.size)
            return (struct span){
                whole.data + offset,
                MIN(MIN(end - start, segment->p_filesz - skipped), whole.size - offset)};
    }
    return SPAN("");
}

static struct error *read_file_code(struct code_place place, struct function_code *code) {
    struct binary *binary = code->module->binary;
    const struct range *range = ranges_find_nearest(&binary_symbols(binary)->ranges, place.address);
    if (!range)
        range = ranges_find_nearest(&code->module->unnamed_functions.ranges, place.address);
    if (!range || !place.function)
        return error_create("no symbol says where it starts; install its debug symbols, or add "
                            "--by-function");
    code->start = range->start;
    code->machine = machine_of(binary->file);
    code->bytes = bytes_at(binary->file, range->start,
                           MIN(range->end, end_of_section(binary->file, range->start)));
    if (!code->bytes.size || !elf_file_has_code(binary->file))
        return error_create("only its debug file was found; point --symfs at the file that ran");
    return NULL;
}

struct error *code_units_read(const struct code_units *units, struct code_place place,
                              struct function_code *code) {
    struct code_unit *unit = &units->list.items[place.unit - 1];
    *code = (struct function_code){.unit = unit, .module = unit->module};
    if (code->module->binary)
        return read_file_code(place, code);
    const struct jit_dump *dump = &code->module->jit_dump;
    const struct jit_load *load = &dump->loads.items[place.function - 1];
    if (load->code == NO_ID)
        return error_create("the jitdump does not hold the code as it ran, as after a move");
    code->load = (uint32_t)place.function - 1;
    code->start = load->start;
    code->bytes = names_get(&dump->texts, load->code);
    code->machine = dump->machine ? dump->machine : units->machine;
    return NULL;
}

struct symbol function_code_find_symbol(const struct function_code *code, uint64_t address) {
    struct module *module = code->module;
    if (module->binary) {
        struct symbol symbol = symbol_table_find(binary_symbols(module->binary), address);
        return symbol.name ? symbol : symbol_table_find(&module->unnamed_functions, address);
    }
    const struct jit_dump *dump = &module->jit_dump;
    uint32_t load = jit_dump_find(dump, address, code->load + 1, &(uint32_t){0});
    return load == NO_ID ? (struct symbol){0}
                         : (struct symbol){jit_dump_name(dump, (uint64_t)load << 32),
                                           dump->loads.items[load].start};
}

/* The name that the entry of a relocation table stands for, or NULL. */
static const char *relocated_name(struct binary *binary, const GElf_Shdr *table,
                                  const GElf_Rela *entry) {
    Elf *elf = binary->file->elf;
    if (!GELF_R_SYM(entry->r_info)) {
        struct symbol own = symbol_table_find(binary_symbols(binary), (uint64_t)entry->r_addend);
        return own.start == (uint64_t)entry->r_addend ? own.name : NULL;
    }
    Elf_Scn *symbols = elf_getscn(elf, table->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;
    return MEMORY_CHECKED(gelf_getshdr(symbols, &header)) &&
                   gelf_getsym(MEMORY_CHECKED(elf_getdata(symbols, NULL)),
                               (int)GELF_R_SYM(entry->r_info), &symbol)
               ? MEMORY_CHECKED(elf_strptr(elf, header.sh_link, symbol.st_name))
               : NULL;
}

/* Other pointers can change as the program runs, so only those of the GOT are named. */
static void read_slots(struct binary *binary, struct symbol_table *slots) {
    static const char *const tables[] = {".rela.dyn", ".rela.plt"};
    GElf_Shdr got = {0}, header;
    GElf_Rela entry;
    bool has_got = elf_file_section(binary->file, ".got", &got);
    for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
        Elf_Data *data =
            MEMORY_CHECKED(elf_getdata(elf_file_section(binary->file, tables[i], &header), NULL));
        for (int at = 0; data && gelf_getrela(data, at, &entry); at++) {
            bool is_slot = i || (has_got && entry.r_offset - got.sh_addr < got.sh_size);
            const char *name = is_slot ? relocated_name(binary, &header, &entry) : NULL;
            if (name)
                symbol_table_add(slots, name, entry.r_offset, 1, BINDING_GLOBAL);
        }
    }
    symbol_table_finish(slots, 0);
}

const char *function_code_name_slot(const struct function_code *code, uint64_t address) {
    if (!code->module->binary)
        return NULL;
    if (!code->unit->has_read_slots)
        read_slots(code->module->binary, &code->unit->slots);
    code->unit->has_read_slots = true;
    return symbol_table_find(&code->unit->slots, address).name;
}
