#include "collapse/readers/jfr/pools.h"

#include <stdlib.h>

/* A symbol may hold the key of a string, and keys may go round in a circle. */
enum { MOST_HOPS = 4 };

static void read_pool(struct jfr_pools *pools, struct jfr_cursor *cursor, uint32_t type) {
    const struct jfr_metadata *metadata = &pools->chunk->metadata;
    const uint8_t *bytes = (const uint8_t *)pools->chunk->bytes.data;
    struct jfr_pool *pool = &pools->by_type[type];
    for (uint32_t left = jfr_count(cursor); left && !cursor->failed; left--) {
        uint64_t key = jfr_number(cursor);
        const uint8_t *start = cursor->at;
        jfr_skip_values(metadata, cursor, &metadata->types.items[type], 1);
        /* Of two entries with one key, the JDK too keeps the one that it meets last. */
        *ID_MAP_ITEM(&pool->keys, pool->entries, key) = (struct jfr_entry){
            .offset = (uint32_t)(start - bytes), .size = (uint32_t)(cursor->at - start)};
    }
}

bool jfr_pools_init(struct jfr_pools *pools, const struct jfr_chunk *chunk, uint32_t until) {
    const struct jfr_metadata *metadata = &chunk->metadata;
    *pools = (struct jfr_pools){.chunk = chunk,
                                .by_type = xcalloc(metadata->types.count, sizeof *pools->by_type),
                                .count = metadata->types.count,
                                .string_type = jfr_metadata_find(metadata, "java.lang.String")};
    /* Each event of pools leads to one that ends before it. */
    struct jfr_event event;
    for (uint64_t at = chunk->header.last_pools, limit = chunk->header.size;
         jfr_chunk_event(chunk, at, &event) && event.type_id == JFR_POOLS_EVENT &&
         event.end <= limit;) {
        jfr_skip_numbers(&event.body, 2); /* Its time and duration. */
        uint64_t step = jfr_number(&event.body);
        jfr_byte(&event.body);
        for (uint32_t left = jfr_count(&event.body); left && !event.body.failed; left--) {
            uint32_t type = id_map_find(&metadata->ids, jfr_number(&event.body));
            if (type != NO_ID)
                read_pool(pools, &event.body, type);
            else if (jfr_count(&event.body))
                return false;
            if (type != NO_ID && type == until)
                return !event.body.failed;
        }
        if (event.body.failed || !step)
            return !event.body.failed;
        limit = at;
        at += step;
    }
    return false;
}

void jfr_pools_deinit(struct jfr_pools *pools) {
    for (size_t i = 0; i < pools->count; i++) {
        id_map_deinit(&pools->by_type[i].keys);
        free(pools->by_type[i].entries.items);
    }
    free(pools->by_type);
    *pools = (struct jfr_pools){0};
}

struct jfr_cursor jfr_pools_find(const struct jfr_pools *pools, uint32_t type, uint64_t key) {
    uint32_t id = type < pools->count ? id_map_find(&pools->by_type[type].keys, key) : NO_ID;
    struct jfr_entry entry =
        id == NO_ID ? (struct jfr_entry){0} : pools->by_type[type].entries.items[id];
    struct jfr_cursor cursor =
        jfr_cursor_of((struct span){pools->chunk->bytes.data + entry.offset, entry.size});
    cursor.failed = id == NO_ID;
    return cursor;
}

bool jfr_pools_get(const struct jfr_pools *pools, uint32_t type, uint64_t key,
                   struct jfr_record *record) {
    static const struct jfr_type nothing = {.form = FORM_FIELDS};
    const struct jfr_metadata *metadata = &pools->chunk->metadata;
    struct jfr_cursor cursor = jfr_pools_find(pools, type, key);
    *record = (struct jfr_record){.type = cursor.failed ? &nothing : &metadata->types.items[type]};
    jfr_read_fields(metadata, &cursor, record);
    return !cursor.failed;
}

bool jfr_pools_follow(const struct jfr_pools *pools, const struct jfr_record *from,
                      enum jfr_role role, struct jfr_record *to) {
    return jfr_pools_get(pools, jfr_type_pool(from->type, role), from->values[role], to);
}

/* CURSOR is at a value of TYPE. */
static void add_text(const struct jfr_pools *pools, struct jfr_cursor cursor, uint32_t type,
                     struct buffer *out) {
    for (int hop = 0; hop < MOST_HOPS && !cursor.failed; hop++) {
        const struct jfr_type *described = &pools->chunk->metadata.types.items[type];
        uint64_t key;
        if (described->form == FORM_STRING) {
            if (jfr_string(&cursor, out, &key))
                return;
            type = pools->string_type;
            cursor = jfr_pools_find(pools, type, key);
        } else if (described->field_count && !described->fields->is_array) {
            type = described->fields->type;
            if (described->fields->is_key)
                cursor = jfr_pools_find(pools, type, jfr_number(&cursor));
        }
    }
}

void jfr_pools_add_entry_text(const struct jfr_pools *pools, uint32_t type, uint64_t key,
                              struct buffer *out) {
    add_text(pools, jfr_pools_find(pools, type, key), type, out);
}

void jfr_pools_add_text(const struct jfr_pools *pools, const struct jfr_record *record,
                        enum jfr_role role, struct buffer *out) {
    const struct jfr_field *field = jfr_type_field(record->type, role);
    if (!field || field->is_array)
        return;
    if (field->is_key)
        jfr_pools_add_entry_text(pools, field->type, record->values[role], out);
    else if (field->form == FORM_STRING)
        add_text(pools, jfr_record_cursor(record, role), field->type, out);
}
