#include "collapse/symbols/dwarf/code_ranges.h"

#include "collapse/symbols/dwarf/unit_cache.h"

struct range_list {
    struct ranges *ranges;
    const struct unit *unit;
    uint32_t value;
    uint64_t base;
    bool base_is_discarded;
};

static void add(const struct range_list *list, uint64_t start, uint64_t end) {
    if (start < end && !code_is_discarded(start, list->unit->encoding.address_size))
        ranges_add(list->ranges, start, end, list->value);
}

static void add_from_base(const struct range_list *list, uint64_t start, uint64_t end) {
    if (!list->base_is_discarded)
        add(list, list->base + start, list->base + end);
}

static void set_base(struct range_list *list, uint64_t base) {
    list->base = base;
    list->base_is_discarded = code_is_discarded(base, list->unit->encoding.address_size);
}

/* A unit, or a list before DWARF 5, sets a base of 0 to say that its offsets are addresses. */
static void set_base_or_none(struct range_list *list, uint64_t base) {
    set_base(list, base);
    list->base_is_discarded &= base != 0;
}

static void read_pairs(struct range_list *list, struct cursor *cursor) {
    uint8_t size = list->unit->encoding.address_size;
    while (unit_spend(list->unit, sizeof(struct range))) {
        uint64_t start = cursor_unsigned(cursor, size), end = cursor_unsigned(cursor, size);
        if (!start && !end)
            return;
        if (start == (size == 4 ? UINT32_MAX : UINT64_MAX))
            set_base_or_none(list, end);
        else
            add_from_base(list, start, end);
    }
}

static uint64_t read_address(const struct unit *unit, struct cursor *cursor, bool is_index) {
    return is_index ? unit_indexed_address(unit, cursor_uleb(cursor))
                    : cursor_unsigned(cursor, unit->encoding.address_size);
}

static void read_entries(struct range_list *list, struct cursor *cursor) {
    const struct unit *unit = list->unit;
    for (uint8_t kind; (kind = cursor_u8(cursor)) && unit_spend(unit, sizeof(struct range));) {
        uint64_t start;
        switch (kind) {
        case DW_RLE_base_address:
        case DW_RLE_base_addressx:
            set_base(list, read_address(unit, cursor, kind == DW_RLE_base_addressx));
            break;
        case DW_RLE_offset_pair:
            start = cursor_uleb(cursor);
            add_from_base(list, start, cursor_uleb(cursor));
            break;
        case DW_RLE_start_end:
        case DW_RLE_startx_endx:
            start = read_address(unit, cursor, kind == DW_RLE_startx_endx);
            add(list, start, read_address(unit, cursor, kind == DW_RLE_startx_endx));
            break;
        case DW_RLE_start_length:
        case DW_RLE_startx_length:
            start = read_address(unit, cursor, kind == DW_RLE_startx_length);
            add(list, start, start + cursor_uleb(cursor));
            break;
        default:
            cursor_fail(cursor);
        }
    }
}

static struct cursor find_entries(const struct unit *unit, struct value value) {
    if (value.form != DW_FORM_rnglistx)
        return unit_section(unit, DEBUG_RNGLISTS, value.number);
    struct cursor list = unit_section(unit, DEBUG_RNGLISTS, unit->rnglists_base), offsets = list;
    cursor_array(&offsets, value.number, unit->encoding.offset_size);
    uint64_t offset = cursor_unsigned(&offsets, unit->encoding.offset_size);
    cursor_bytes(&list, offsets.failed ? UINT64_MAX : offset);
    return list;
}

void code_ranges_add(struct ranges *ranges, const struct unit *unit,
                     const struct attributes *attributes, uint32_t value) {
    struct range_list list = {.ranges = ranges, .unit = unit, .value = value};
    struct value high = attributes->of[ATTRIBUTE_HIGH_PC],
                 reference = attributes->of[ATTRIBUTE_RANGES];
    uint64_t start, end;
    if (high.form && unit_address(unit, attributes->of[ATTRIBUTE_LOW_PC], &start)) {
        add(&list, start, unit_address(unit, high, &end) ? end : start + high.number);
    } else if (reference.form) {
        struct cursor cursor;
        set_base_or_none(&list, unit->base_address);
        if (unit->encoding.version < 5) {
            cursor = unit_section(unit, DEBUG_RANGES, unit->ranges_base + reference.number);
            read_pairs(&list, &cursor);
        } else {
            cursor = find_entries(unit, reference);
            read_entries(&list, &cursor);
        }
        unit_check(unit, &cursor);
    }
}

void code_ranges_of_file(struct ranges *ranges, const struct elf_file *elf) {
    struct dwarf_file file;
    struct unit_cache cache = {.only_roots = true};
    dwarf_file_init(&file, elf, false, false);
    for (int i = 0; i < DEBUG_SECTION_COUNT; i++)
        dwarf_file_unpack(&file, (enum dwarf_section)i);
    dwarf_file_list_units(&file);
    unit_cache_allow(&cache, &file);
    for (uint32_t i = 0; i < file.unit_offsets.count; i++) {
        const struct unit *unit = unit_cache_open(&cache, &file, i);
        if (unit)
            code_ranges_add(ranges, unit, &unit->root, i);
        unit_cache_close_units(&cache);
    }
    ranges_sort(ranges);
    unit_cache_deinit(&cache);
    dwarf_file_deinit(&file);
}
