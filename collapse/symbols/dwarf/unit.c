#include "collapse/symbols/dwarf/unit.h"

void unit_read_attributes(const struct unit *unit, struct cursor *cursor,
                          const struct abbreviation *abbreviation, struct attributes *attributes) {
    *attributes = (struct attributes){0};
    for (size_t i = 0; i < abbreviation->field_count; i++) {
        const struct field *field =
            &unit->abbreviations->fields.items[abbreviation->first_field + i];
        struct value *value = &attributes->of[field->attribute];
        if (field->size == FORM_SIZE_VARIES) {
            *value = form_read(cursor, field->form, unit->encoding);
        } else {
            value->form = field->form;
            value->number = field->size ? cursor_unsigned(cursor, field->size) : field->constant;
        }
    }
    if (cursor->failed)
        *attributes = (struct attributes){0};
}

/* Returns the offset of the entry's next sibling, or 0 if it does not say. */
static uint64_t skip_each_field(const struct unit *unit, struct cursor *cursor,
                                const struct abbreviation *abbreviation) {
    const struct field *fields = &unit->abbreviations->fields.items[abbreviation->first_field];
    uint64_t sibling = 0, pending = 0;
    for (const struct field *field = fields; field < fields + abbreviation->field_count; field++) {
        if (field->size != FORM_SIZE_VARIES && field->attribute != ATTRIBUTE_SIBLING) {
            pending += field->size;
            continue;
        }
        cursor_bytes(cursor, pending);
        pending = 0;
        struct value value = form_read(cursor, field->form, unit->encoding);
        if (field->attribute == ATTRIBUTE_SIBLING && value.form >= DW_FORM_ref1 &&
            value.form <= DW_FORM_ref_udata)
            sibling = value.number;
    }
    cursor_bytes(cursor, pending);
    return sibling;
}

void unit_skip_attributes(const struct unit *unit, struct cursor *cursor,
                          const struct abbreviation *abbreviation) {
    if (abbreviation->size == NOT_FIXED)
        skip_each_field(unit, cursor, abbreviation);
    else
        cursor_bytes(cursor, abbreviation->size);
}

/* Returns whether the cursor is now at the entry's first child, and not past its last. */
static inline bool skip_entry(const struct unit *unit, struct cursor *cursor,
                              const struct abbreviation *abbreviation) {
    uint64_t sibling = 0;
    if (abbreviation->size == NOT_FIXED) {
        sibling = skip_each_field(unit, cursor, abbreviation);
    } else {
        struct cursor attributes = cursor_part(cursor, abbreviation->size);
        if (abbreviation->sibling_at != NOT_FIXED) {
            cursor_bytes(&attributes, abbreviation->sibling_at);
            sibling = cursor_u32(&attributes);
        }
    }
    if (!abbreviation->has_children || sibling <= unit_offset(unit, cursor))
        return abbreviation->has_children;
    cursor_bytes(cursor, sibling - unit_offset(unit, cursor));
    return false;
}

void unit_skip_tree(const struct unit *unit, struct cursor *cursor,
                    const struct abbreviation *abbreviation) {
    for (size_t depth = skip_entry(unit, cursor, abbreviation); depth && cursor->rest.size;) {
        abbreviation = unit_next_entry(unit, cursor);
        depth = abbreviation ? depth + skip_entry(unit, cursor, abbreviation) : depth - 1;
    }
}

static const char *string_at(const struct unit *unit, struct span section, uint64_t offset) {
    if (offset < section.size && span_last(section) == '\0')
        return section.data + offset;
    unit->state->found_damage = true;
    return NULL;
}

const char *unit_string(const struct unit *unit, struct value value) {
    const struct dwarf_file *file = unit->file;
    switch (value.form) {
    case 0:
        return NULL;
    case DW_FORM_string:
        return value.text;
    case DW_FORM_strp:
        return string_at(unit, file->sections[DEBUG_STR], value.number);
    case DW_FORM_line_strp:
        return string_at(unit, file->sections[DEBUG_LINE_STR], value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        unit->state->lacked_alternate |= !file->alternate;
        return file->alternate ? string_at(unit, file->alternate->sections[DEBUG_STR], value.number)
                               : NULL;
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index: {
        struct cursor cursor = unit_section(unit, DEBUG_STR_OFFSETS, unit->str_offsets_base);
        cursor_array(&cursor, value.number, unit->encoding.offset_size);
        uint64_t offset = cursor_unsigned(&cursor, unit->encoding.offset_size);
        return string_at(unit, file->sections[DEBUG_STR], cursor.failed ? UINT64_MAX : offset);
    }
    default:
        unit->state->found_damage = true;
        return NULL;
    }
}

uint64_t unit_indexed_address(const struct unit *unit, uint64_t index) {
    struct cursor cursor = unit_section(unit, DEBUG_ADDR, unit->addr_base);
    cursor_array(&cursor, index, unit->encoding.address_size);
    uint64_t address = cursor_unsigned(&cursor, unit->encoding.address_size);
    unit_check(unit, &cursor);
    return address;
}

bool unit_address(const struct unit *unit, struct value value, uint64_t *address) {
    switch (value.form) {
    case DW_FORM_addr:
        *address = value.number;
        return true;
    case DW_FORM_addrx:
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
        *address = unit_indexed_address(unit, value.number);
        return true;
    default:
        return false;
    }
}
