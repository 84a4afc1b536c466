#include "collapse/symbols/dwarf/split.h"

static void unpack_all(struct dwarf_file *file, const struct elf_file *elf) {
    dwarf_file_init(file, elf, true, false);
    for (enum dwarf_section section = 0; section < DEBUG_SECTION_COUNT; section++)
        dwarf_file_unpack(file, section);
}

void split_file_init(struct dwarf_file *file, const struct elf_file *elf) {
    unpack_all(file, elf);
    dwarf_file_list_units(file);
}

void package_init(struct package *package, const struct elf_file *elf) {
    unpack_all(&package->file, elf);
    package->index = section_find(elf, "cu_index");
    package->index_bytes = section_unpack(&package->index);
}

void package_deinit(struct package *package) {
    dwarf_file_deinit(&package->file);
    section_deinit(&package->index);
    *package = (struct package){0};
}

static uint32_t word_at(struct cursor words, uint64_t position) {
    cursor_array(&words, position, sizeof(uint32_t));
    return cursor_u32(&words);
}

/* Looks in the package's hash table. Rows count from 1, and 0 means that there is none. */
static uint32_t find_row(struct cursor *index, uint32_t slots, uint64_t id) {
    struct span ids = cursor_array(index, slots, sizeof id);
    struct cursor rows = cursor_part(index, (uint64_t)slots * sizeof(uint32_t));
    uint64_t mask = slots - 1, slot = id & mask, step = (id >> 32 & mask) | 1;
    for (uint32_t i = 0; i < slots && !index->failed; i++, slot = (slot + step) & mask) {
        uint32_t row = word_at(rows, slot);
        if (!row || load_u64(ids.data + slot * sizeof id, index->swap) == id)
            return row;
    }
    return 0;
}

/* GNU's version 2 numbers the columns as DWARF 5 does, except that it has no range lists. */
static enum dwarf_section section_of_column(uint32_t kind, bool is_gnu) {
    return kind == DW_SECT_INFO                  ? DEBUG_INFO
           : kind == DW_SECT_ABBREV              ? DEBUG_ABBREV
           : kind == DW_SECT_STR_OFFSETS         ? DEBUG_STR_OFFSETS
           : kind == DW_SECT_RNGLISTS && !is_gnu ? DEBUG_RNGLISTS
                                                 : DEBUG_SECTION_COUNT;
}

bool package_find(const struct package *package, uint64_t id, struct dwarf_file *part) {
    enum { MOST_COLUMNS = 16 };
    if (!package->index_bytes.size)
        return false;
    struct cursor index = {.rest = package->index_bytes, .swap = package->file.swap}, start = index;
    bool is_gnu = cursor_u32(&index) == 2;
    uint64_t columns = cursor_u32(&index), units = cursor_u32(&index);
    uint64_t row = find_row(&index, cursor_u32(&index), id);
    if ((!is_gnu && cursor_u16(&start) != 5) || !row || row > units || columns > MOST_COLUMNS)
        return false;
    *part = (struct dwarf_file){.swap = index.swap, .is_split = true};
    for (int i = 0; i < DEBUG_SECTION_COUNT; i++)
        part->sections[i] = i == DEBUG_STR ? package->file.sections[i] : SPAN("");
    /* A row of kinds is followed by a row of offsets for each unit, and then by rows of sizes. */
    for (uint64_t column = 0; column < columns; column++) {
        enum dwarf_section section = section_of_column(word_at(index, column), is_gnu);
        if (section == DEBUG_SECTION_COUNT)
            continue;
        struct cursor bytes = cursor_at(package->file.sections[section],
                                        word_at(index, row * columns + column), index.swap);
        part->sections[section] =
            cursor_bytes(&bytes, word_at(index, (units + row) * columns + column));
    }
    dwarf_file_list_units(part);
    return true;
}

static struct unit *find_unit(const struct dwarf_file *file, uint64_t id,
                              struct unit_cache *cache) {
    unit_cache_allow(cache, file);
    for (size_t i = 0; i < file->unit_offsets.count; i++) {
        struct unit *unit = unit_cache_open(cache, file, i);
        if (unit && unit->dwo_id == id)
            return unit;
    }
    return NULL;
}

bool split_file_has_unit(const struct dwarf_file *file, uint64_t id) {
    struct unit_cache cache = {0};
    bool found = find_unit(file, id, &cache) != NULL;
    unit_cache_deinit(&cache);
    return found;
}

const struct unit *split_file_open_unit(struct dwarf_file *file, const struct unit *skeleton,
                                        struct unit_cache *cache) {
    struct unit *unit = find_unit(file, skeleton->dwo_id, cache);
    if (!unit)
        return NULL;
    /* Addresses need the linker, so they stay in the binary. */
    file->sections[DEBUG_ADDR] = skeleton->file->sections[DEBUG_ADDR];
    file->sections[DEBUG_RANGES] = skeleton->file->sections[DEBUG_RANGES];
    unit->base_address = skeleton->base_address;
    unit->addr_base = skeleton->addr_base;
    unit->ranges_base = skeleton->root.of[ATTRIBUTE_SPLIT_RANGES_BASE].number;
    cache->state.found_damage |= file->is_damaged;
    return unit;
}
