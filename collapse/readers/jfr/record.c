#include "collapse/readers/jfr/record.h"

/* Values of one type that are being skipped. */
struct level {
    const struct jfr_type *type;
    uint32_t left;
    uint32_t next_field;
};

/* Returns false if the values have fields that must be gone through one by one. */
static bool skip_flat(struct jfr_cursor *cursor, enum jfr_form form, const struct jfr_type *type,
                      uint64_t count) {
    if (form <= FORM_INT) {
        jfr_skip_numbers(cursor, count);
    } else if (form <= FORM_DOUBLE) {
        jfr_skip_bytes(cursor, count * (form == FORM_BYTE ? 1 : form == FORM_FLOAT ? 4 : 8));
    } else if (form == FORM_STRING) {
        while (count-- && !cursor->failed)
            jfr_string(cursor, NULL, &(uint64_t){0});
    } else if (type->is_all_numbers) {
        jfr_skip_numbers(cursor, count * type->field_count);
    } else if (count && !type->field_count) {
        /* It is a primitive of unknown size. */
        jfr_fail(cursor);
    } else {
        return !count;
    }
    return true;
}

void jfr_skip_values(const struct jfr_metadata *metadata, struct jfr_cursor *cursor,
                     const struct jfr_type *type, uint32_t count) {
    if (skip_flat(cursor, type->form, type, count))
        return;
    struct level levels[JFR_MOST_NESTING];
    levels[0] = (struct level){.type = type, .left = count};
    for (size_t depth = 1; depth && !cursor->failed;) {
        struct level *level = &levels[depth - 1];
        if (level->next_field == level->type->field_count) {
            level->next_field = 0;
            depth -= !--level->left;
            continue;
        }
        const struct jfr_field *field = &level->type->fields[level->next_field++];
        struct level inner = {.type = &metadata->types.items[field->type],
                              .left = field->is_array ? jfr_count(cursor) : 1};
        if (skip_flat(cursor, field->form, inner.type, inner.left))
            continue;
        if (depth == JFR_MOST_NESTING)
            jfr_fail(cursor);
        else
            levels[depth++] = inner;
    }
}

uint64_t jfr_read_other(const struct jfr_metadata *metadata, struct jfr_cursor *cursor,
                        const struct jfr_field *field) {
    if (!jfr_is_kept_as_offset(field))
        return jfr_byte(cursor);
    uint64_t from_end = jfr_left(cursor);
    uint32_t count = field->is_array ? jfr_count(cursor) : 1;
    if (field->is_key)
        jfr_skip_numbers(cursor, count);
    else
        jfr_skip_values(metadata, cursor, &metadata->types.items[field->type], count);
    return from_end;
}
