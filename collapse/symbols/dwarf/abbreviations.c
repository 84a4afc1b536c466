#include "collapse/symbols/dwarf/abbreviations.h"

#include <stdlib.h>

#include "lib/base/sort.h"

/* A field can take no bytes, so without a limit the time to read an entry would have none. */
enum { MOST_FIELDS = 255 };

static const uint8_t STANDARD_ATTRIBUTES[] = {
    [DW_AT_sibling] = ATTRIBUTE_SIBLING,
    [DW_AT_name] = ATTRIBUTE_NAME,
    [DW_AT_linkage_name] = ATTRIBUTE_LINKAGE_NAME,
    [DW_AT_abstract_origin] = ATTRIBUTE_ORIGIN,
    [DW_AT_specification] = ATTRIBUTE_SPECIFICATION,
    [DW_AT_signature] = ATTRIBUTE_SIGNATURE,
    [DW_AT_low_pc] = ATTRIBUTE_LOW_PC,
    [DW_AT_high_pc] = ATTRIBUTE_HIGH_PC,
    [DW_AT_ranges] = ATTRIBUTE_RANGES,
    [DW_AT_call_file] = ATTRIBUTE_CALL_FILE,
    [DW_AT_call_line] = ATTRIBUTE_CALL_LINE,
    [DW_AT_stmt_list] = ATTRIBUTE_LINE_TABLE,
    [DW_AT_language] = ATTRIBUTE_LANGUAGE,
    [DW_AT_comp_dir] = ATTRIBUTE_DIRECTORY,
    [DW_AT_dwo_name] = ATTRIBUTE_DWO_NAME,
    [DW_AT_addr_base] = ATTRIBUTE_ADDR_BASE,
    [DW_AT_str_offsets_base] = ATTRIBUTE_STR_OFFSETS_BASE,
    [DW_AT_rnglists_base] = ATTRIBUTE_RNGLISTS_BASE,
};

static uint8_t attribute_of(uint64_t name) {
    if (name < ARRAY_SIZE(STANDARD_ATTRIBUTES))
        return STANDARD_ATTRIBUTES[name];
    switch (name) {
    case DW_AT_MIPS_linkage_name:
        return ATTRIBUTE_LINKAGE_NAME;
    case DW_AT_GNU_dwo_name:
        return ATTRIBUTE_DWO_NAME;
    case DW_AT_GNU_dwo_id:
        return ATTRIBUTE_DWO_ID;
    case DW_AT_GNU_addr_base:
        return ATTRIBUTE_ADDR_BASE;
    case DW_AT_GNU_ranges_base:
        return ATTRIBUTE_SPLIT_RANGES_BASE;
    default:
        return ATTRIBUTE_OTHER;
    }
}

static void read_fields(struct abbreviations *table, struct abbreviation *abbreviation,
                        struct cursor *cursor, struct encoding encoding) {
    for (;;) {
        uint64_t name = cursor_uleb(cursor), form = cursor_uleb(cursor);
        if (!name && !form)
            return;
        if (form > UINT16_MAX || abbreviation->field_count++ == MOST_FIELDS)
            cursor_fail(cursor);
        struct field field = {
            .constant = form == DW_FORM_implicit_const ? (uint32_t)cursor_sleb(cursor) : 0,
            .form = (uint16_t)form,
            .size = form_size((uint16_t)form, encoding),
            .attribute = attribute_of(name),
        };
        *VECTOR_PUSH(table->fields) = field;
        abbreviation->has_code |= name == DW_AT_low_pc || name == DW_AT_ranges;
        if (name == DW_AT_sibling && form == DW_FORM_ref4)
            abbreviation->sibling_at = abbreviation->size;
        if (field.size == FORM_SIZE_VARIES)
            abbreviation->size = NOT_FIXED;
        else if (abbreviation->size != NOT_FIXED)
            abbreviation->size += field.size;
    }
}

/* Reads what follows the code. */
static void add_abbreviation(struct abbreviations *table, uint64_t code, struct cursor *cursor,
                             struct encoding encoding) {
    struct abbreviation abbreviation = {
        .code = code, .first_field = (uint32_t)table->fields.count, .sibling_at = NOT_FIXED};
    abbreviation.tag = (uint16_t)cursor_uleb(cursor);
    abbreviation.has_children = cursor_u8(cursor);
    read_fields(table, &abbreviation, cursor, encoding);
    if (!cursor->failed)
        *VECTOR_PUSH(table->list) = abbreviation;
}

void abbreviations_init(struct abbreviations *table, struct cursor *cursor,
                        struct encoding encoding) {
    *table = (struct abbreviations){0};
    bool is_sorted = true;
    for (uint64_t code, previous = 0; cursor->rest.size && (code = cursor_uleb(cursor));
         previous = code) {
        add_abbreviation(table, code, cursor, encoding);
        is_sorted &= code > previous;
    }
    if (!is_sorted)
        sort_by_key(table->list.items, table->list.count, sizeof *table->list.items);
}

static void skip_abbreviation(struct cursor *cursor) {
    cursor_uleb(cursor);
    cursor_u8(cursor);
    for (uint64_t name = 1, form = 1; name || form;) {
        name = cursor_uleb(cursor);
        form = cursor_uleb(cursor);
        if (form == DW_FORM_implicit_const)
            cursor_sleb(cursor);
    }
}

void abbreviations_init_one(struct abbreviations *table, struct cursor *cursor,
                            struct encoding encoding, uint64_t wanted) {
    *table = (struct abbreviations){0};
    for (uint64_t code; cursor->rest.size && (code = cursor_uleb(cursor));
         skip_abbreviation(cursor))
        if (code == wanted) {
            add_abbreviation(table, code, cursor, encoding);
            return;
        }
}

void abbreviations_deinit(struct abbreviations *table) {
    free(table->list.items);
    free(table->fields.items);
}

const struct abbreviation *abbreviations_search(const struct abbreviations *table, uint64_t code) {
    for (size_t low = 0, high = table->list.count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct abbreviation *found = &table->list.items[middle];
        if (found->code == code)
            return found;
        if (found->code < code)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

bool abbreviations_keep_units_apart(struct span section) {
    struct cursor cursor = {.rest = section};
    while (cursor.rest.size) {
        if (!cursor_uleb(&cursor))
            continue;
        cursor_uleb(&cursor); /* The tag. */
        cursor_u8(&cursor);   /* Whether it has children. */
        for (uint64_t name = 1, form = 1; name || form;) {
            name = cursor_uleb(&cursor);
            form = cursor_uleb(&cursor);
            if (form == DW_FORM_implicit_const)
                cursor_sleb(&cursor);
            if (form == DW_FORM_ref_addr || form == DW_FORM_indirect ||
                attribute_of(name) == ATTRIBUTE_DWO_NAME)
                return false;
        }
    }
    return !cursor.failed;
}
