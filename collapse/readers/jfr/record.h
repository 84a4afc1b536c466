/* Values of any type, read as the metadata describes them. */
#pragma once

#include "collapse/readers/jfr/metadata.h"

/* An event, or an entry of a pool. */
struct jfr_record {
    const struct jfr_type *type;
    /* A number or a key. For a string or an array, how far before `end` it starts. */
    uint64_t values[ROLE_COUNT];
    const uint8_t *end;
};

/* Skips COUNT values of a type. */
void jfr_skip_values(const struct jfr_metadata *metadata, struct jfr_cursor *cursor,
                     const struct jfr_type *type, uint32_t count);

/* Reads a field that is neither a FORM_LONG nor a FORM_INT, and returns what a record keeps. */
uint64_t jfr_read_other(const struct jfr_metadata *metadata, struct jfr_cursor *cursor,
                        const struct jfr_field *field);

/* Reads the fields of the record's type. The other values stay as they are. */
static inline void jfr_read_fields(const struct jfr_metadata *metadata, struct jfr_cursor *cursor,
                                   struct jfr_record *record) {
    /* A copy whose address goes nowhere can stay in registers. */
    struct jfr_cursor own = *cursor;
    const struct jfr_field *fields = record->type->fields;
    for (uint32_t i = 0, count = record->type->field_count; i < count && !own.failed; i++) {
        uint64_t value;
        if (fields[i].form <= FORM_INT && !fields[i].is_array) {
            value = jfr_number(&own);
            value = fields[i].form == FORM_INT ? (uint64_t)(int32_t)value : value;
        } else {
            *cursor = own;
            value = jfr_read_other(metadata, cursor, &fields[i]);
            own = *cursor;
        }
        record->values[fields[i].role] = value;
    }
    record->end = own.end;
    *cursor = own;
}

/* Whether a record keeps where the field is, and not its value. */
static inline bool jfr_is_kept_as_offset(const struct jfr_field *field) {
    return field->is_array || field->form > FORM_BYTE;
}

/* A cursor at such a field. */
static inline struct jfr_cursor jfr_record_cursor(const struct jfr_record *record,
                                                  enum jfr_role role) {
    return (struct jfr_cursor){.at = record->end - record->values[role], .end = record->end};
}
