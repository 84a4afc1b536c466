#include "collapse/symbols/dwarf/unit_cache.h"

#include <stdlib.h>

enum {
    ALLOWANCE_FOR_EACH_BYTE = 128,
    /* Enough for the tables that dwz makes many units share, and small enough for a CPU's cache. */
    MOST_KEPT_TABLE_BYTES = 256 << 10,
};

static void drop_tables(struct unit_cache *cache) {
    for (size_t i = 0; i < cache->tables.count; i++) {
        abbreviations_deinit(cache->tables.items[i]);
        free(cache->tables.items[i]);
    }
    id_map_deinit(&cache->table_ids);
    cache->table_ids = (struct id_map){0};
    cache->tables.count = cache->table_bytes = 0;
}

void unit_cache_close_units(struct unit_cache *cache) {
    for (size_t i = 0; i < cache->units.count; i++)
        free(cache->units.items[i]);
    id_map_deinit(&cache->unit_ids);
    cache->unit_ids = (struct id_map){0};
    cache->units.count = 0;
    if (cache->table_bytes > MOST_KEPT_TABLE_BYTES && cache->tables.count > 1)
        drop_tables(cache);
}

void unit_cache_deinit(struct unit_cache *cache) {
    unit_cache_close_units(cache);
    drop_tables(cache);
    free(cache->units.items);
    free(cache->tables.items);
}

void unit_cache_allow(struct unit_cache *cache, const struct dwarf_file *file) {
    cache->state.allowance += ALLOWANCE_FOR_EACH_BYTE * dwarf_file_size(file);
}

/* ONLY_CODE is 0 for the whole table. */
static const struct abbreviations *open_table(struct unit_cache *cache, const struct unit *unit,
                                              uint64_t offset, uint64_t only_code) {
    struct cursor cursor = unit_section(unit, DEBUG_ABBREV, offset);
    struct encoding encoding = unit->encoding;
    /* A table holds the sizes of its forms, so units that differ in those cannot share it. */
    uint64_t sizes = encoding.address_size + encoding.offset_size * 4U + (encoding.version == 2);
    size_t before = cursor.rest.size;
    uint64_t key = (uintptr_t)cursor.rest.data ^ sizes << 56 ^ only_code * HASH_MULTIPLIER;
    struct abbreviations **table = ID_MAP_ITEM(&cache->table_ids, cache->tables, key);
    if (!*table) {
        *table = xmalloc(sizeof **table);
        if (!cache->state.allowance)
            cursor_fail(&cursor);
        if (only_code)
            abbreviations_init_one(*table, &cursor, encoding, only_code);
        else
            abbreviations_init(*table, &cursor, encoding);
        size_t size = (*table)->list.count * sizeof(struct abbreviation) +
                      (*table)->fields.count * sizeof(struct field);
        cache->table_bytes += size;
        unit_spend(unit, MAX(size, before - cursor.rest.size));
        unit_check(unit, &cursor);
    }
    return *table;
}

/* Returns the offset of the unit's abbreviations. */
static uint64_t read_header(struct unit *unit, struct cursor *cursor) {
    struct encoding *encoding = &unit->encoding;
    uint64_t table;
    encoding->version = cursor_u16(cursor);
    if (encoding->version < 5) {
        table = cursor_unsigned(cursor, encoding->offset_size);
        encoding->address_size = cursor_u8(cursor);
    } else {
        uint8_t type = cursor_u8(cursor);
        encoding->address_size = cursor_u8(cursor);
        table = cursor_unsigned(cursor, encoding->offset_size);
        if (type == DW_UT_skeleton || type == DW_UT_split_compile)
            unit->dwo_id = cursor_u64(cursor);
        else if (type == DW_UT_type || type == DW_UT_split_type)
            cursor_bytes(cursor, sizeof(uint64_t) + encoding->offset_size);
    }
    if (encoding->version < 2 || encoding->version > 5 ||
        (encoding->address_size != 4 && encoding->address_size != 8))
        cursor_fail(cursor);
    return table;
}

static void set_bases(struct unit *unit) {
    const struct value *root = unit->root.of;
    unit->addr_base = root[ATTRIBUTE_ADDR_BASE].number;
    unit->str_offsets_base = root[ATTRIBUTE_STR_OFFSETS_BASE].number;
    unit->rnglists_base = root[ATTRIBUTE_RNGLISTS_BASE].number;
    if (root[ATTRIBUTE_DWO_ID].form)
        unit->dwo_id = root[ATTRIBUTE_DWO_ID].number;
    if (!unit->file->is_split) {
        unit_address(unit, root[ATTRIBUTE_LOW_PC], &unit->base_address);
    } else if (unit->encoding.version >= 5) {
        /* A split unit has each section to itself, so its offsets follow the section's header. */
        unit->str_offsets_base = unit->encoding.offset_size == 8 ? 16 : 8;
        unit->rnglists_base = unit->encoding.offset_size == 8 ? 20 : 12;
    }
}

static bool read_unit(struct unit_cache *cache, struct unit *unit, struct cursor section) {
    const char *start = section.rest.data;
    struct cursor cursor = cursor_table(&section, &unit->encoding.offset_size);
    unit->bytes = span_between(start, section.rest.data);
    uint64_t table = read_header(unit, &cursor);
    if (!unit_check(unit, &cursor))
        return false;
    struct cursor ahead = cursor;
    unit->abbreviations =
        open_table(cache, unit, table, cache->only_roots ? cursor_uleb(&ahead) : 0);
    const struct abbreviation *root = unit_next_entry(unit, &cursor);
    if (root)
        unit_read_attributes(unit, &cursor, root, &unit->root);
    unit->children = root && root->has_children ? unit_offset(unit, &cursor) : unit->bytes.size;
    set_bases(unit);
    return unit_check(unit, &cursor);
}

struct unit *unit_cache_open(struct unit_cache *cache, const struct dwarf_file *file,
                             size_t index) {
    const uint64_t *offset = &file->unit_offsets.items[index];
    struct unit **known = ID_MAP_ITEM(&cache->unit_ids, cache->units, (uintptr_t)offset);
    if (*known)
        return *known;
    struct unit unit = {.file = file, .state = &cache->state};
    if (read_unit(cache, &unit, cursor_at(file->sections[DEBUG_INFO], *offset, file->swap)))
        *known = memcpy(xmalloc(sizeof unit), &unit, sizeof unit);
    return *known;
}

static struct entry entry_in_file(struct unit_cache *cache, const struct dwarf_file *file,
                                  uint64_t offset) {
    size_t low = 0, high = file->is_piece ? 0 : file->unit_offsets.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (file->unit_offsets.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    cache->state.found_damage |= !low;
    if (!low)
        return (struct entry){0};
    return (struct entry){.unit = unit_cache_open(cache, file, low - 1),
                          .offset = offset - file->unit_offsets.items[low - 1]};
}

struct entry unit_cache_follow(struct unit_cache *cache, const struct unit *unit,
                               struct value reference) {
    switch (reference.form) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
        return (struct entry){.unit = unit, .offset = reference.number};
    case DW_FORM_ref_addr:
        return entry_in_file(cache, unit->file, reference.number);
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
        if (unit->file->alternate)
            return entry_in_file(cache, unit->file->alternate, reference.number);
        cache->state.lacked_alternate = true;
        return (struct entry){0};
    default:
        cache->state.found_damage = true;
        return (struct entry){0};
    }
}
