/* A table of abbreviations. Each says which attributes an entry has, and in which forms. */
#pragma once

#include "collapse/symbols/dwarf/form.h"
#include "lib/base/alloc.h"

/* The attributes that are read. All others are ATTRIBUTE_OTHER. */
enum attribute {
    ATTRIBUTE_OTHER,
    ATTRIBUTE_SIBLING,
    ATTRIBUTE_NAME,
    ATTRIBUTE_LINKAGE_NAME,
    ATTRIBUTE_ORIGIN,
    ATTRIBUTE_SPECIFICATION,
    ATTRIBUTE_SIGNATURE,
    ATTRIBUTE_LOW_PC,
    ATTRIBUTE_HIGH_PC,
    ATTRIBUTE_RANGES,
    ATTRIBUTE_CALL_FILE,
    ATTRIBUTE_CALL_LINE,
    ATTRIBUTE_LINE_TABLE,
    ATTRIBUTE_LANGUAGE,
    ATTRIBUTE_DIRECTORY,
    ATTRIBUTE_DWO_NAME,
    ATTRIBUTE_DWO_ID,
    ATTRIBUTE_ADDR_BASE,
    ATTRIBUTE_STR_OFFSETS_BASE,
    ATTRIBUTE_RNGLISTS_BASE,
    ATTRIBUTE_SPLIT_RANGES_BASE,
    ATTRIBUTE_COUNT,
};

struct field {
    uint32_t constant; /* Of DW_FORM_implicit_const. Those that are read are files and lines. */
    uint16_t form;
    uint8_t size;
    uint8_t attribute;
};

enum { NOT_FIXED = UINT16_MAX };

struct abbreviation {
    uint64_t code;
    uint32_t first_field;
    uint16_t field_count;
    uint16_t tag;
    uint16_t size;       /* Of all the attributes, or NOT_FIXED. */
    uint16_t sibling_at; /* Where among them a DW_AT_sibling of four bytes is, or NOT_FIXED. */
    bool has_children;
    bool has_code;
};

struct abbreviations {
    VECTOR(struct abbreviation) list; /* Sorted by code. */
    VECTOR(struct field) fields;
};

/* Reads up to the end of the table, or up to the point where the cursor fails. */
void abbreviations_init(struct abbreviations *table, struct cursor *cursor,
                        struct encoding encoding);
/* The same, but it keeps only the abbreviation with that code, and stops there. */
void abbreviations_init_one(struct abbreviations *table, struct cursor *cursor,
                            struct encoding encoding, uint64_t wanted);
void abbreviations_deinit(struct abbreviations *table);

const struct abbreviation *abbreviations_search(const struct abbreviations *table, uint64_t code);

/* NULL if there is none. Compilers count from 1, so the code is nearly always the position. */
static inline const struct abbreviation *abbreviations_find(const struct abbreviations *table,
                                                            uint64_t code) {
    if (code - 1 < table->list.count && table->list.items[code - 1].code == code)
        return &table->list.items[code - 1];
    return abbreviations_search(table, code);
}

/* Whether no unit that uses the tables of SECTION can refer to another unit, or be a skeleton. */
bool abbreviations_keep_units_apart(struct span section);
