#include "collapse/readers/jfr/stacks.h"

#include <stdlib.h>

#include "collapse/readers/jfr/samples.h"
#include "lib/profile/profile.h"

enum { CACHE_BITS = 15 };

/* Describing a frame takes several look-ups in pools, so the last result for each hash is kept. */
struct jfr_known_frame {
    uint64_t method;
    uint64_t type;
    uint64_t line;
    uint32_t generation;
    uint32_t id; /* NO_ID for a frame that is left out. */
};

struct jfr_last_frame {
    uint32_t size; /* Of the bytes from this frame to the end of the stack. */
    uint32_t id;
};

void jfr_stacks_init(struct jfr_stacks *stacks, struct frame_detail detail, bool keep_inlined) {
    *stacks = (struct jfr_stacks){.keep_inlined = keep_inlined,
                                  .frames.detail = detail,
                                  .cache = xcalloc(1 << CACHE_BITS, sizeof *stacks->cache)};
}

void jfr_stacks_deinit(struct jfr_stacks *stacks) {
    jfr_describer_deinit(&stacks->describer);
    raw_frames_deinit(&stacks->frames);
    id_map_deinit(&stacks->keys);
    free(stacks->cache);
    free(stacks->list.items);
    free(stacks->ids.items);
    free(stacks->last_frames.items);
}

void jfr_stacks_start_chunk(struct jfr_stacks *stacks, const struct jfr_pools *pools) {
    stacks->describer.pools = pools;
    stacks->describer.is_async = jfr_is_async_profiler(&pools->chunk->metadata);
    stacks->type = jfr_metadata_find(&pools->chunk->metadata, "jdk.types.StackTrace");
    stacks->generation++;
    id_map_deinit(&stacks->keys);
    stacks->list.count = stacks->ids.count = stacks->last_frames.count = 0;
    stacks->last_bytes = SPAN("");
}

static uint32_t frame_id(struct jfr_stacks *stacks, const struct jfr_record *entry) {
    uint64_t method = entry->values[ROLE_METHOD], type = entry->values[ROLE_TYPE];
    uint64_t line = stacks->frames.detail.lines ? entry->values[ROLE_LINE] : 0;
    uint64_t hash = (method * HASH_MULTIPLIER + (line << 3) + type) * HASH_MULTIPLIER;
    struct jfr_known_frame *known = &stacks->cache[hash >> (64 - CACHE_BITS)];
    if (known->method == method && known->type == type && known->line == line &&
        known->generation == stacks->generation)
        return known->id;
    struct raw_frame frame = jfr_describe_frame(&stacks->describer, entry);
    bool is_kept = stacks->keep_inlined || !frame.inlined;
    *known = (struct jfr_known_frame){
        .method = method,
        .type = type,
        .line = line,
        .generation = stacks->generation,
        .id = is_kept ? raw_frames_intern(&stacks->frames, &frame) : NO_ID,
    };
    return known->id;
}

/* A method, a line, a bytecode index and a type, as every known producer has them. */
static bool is_usual_frame(const struct jfr_type *type) {
    return type->is_all_numbers && type->field_count == 4 && type->fields[0].role == ROLE_METHOD &&
           type->fields[1].role == ROLE_LINE && type->fields[3].role == ROLE_TYPE;
}

/*
 * Puts COUNT frames in last_frames. The outer ones are mostly those of the stack before, which
 * shows in equal bytes, so they are there already.
 */
static void read_frames(struct jfr_stacks *stacks, const struct jfr_type *type,
                        struct jfr_cursor cursor, uint32_t count) {
    const struct jfr_metadata *metadata = &stacks->describer.pools->chunk->metadata;
    struct span bytes = {.data = (const char *)cursor.at, .size = jfr_left(&cursor)};
    size_t shared = span_shared_end(bytes, stacks->last_bytes), known = stacks->last_frames.count;
    struct jfr_last_frame *frames = VECTOR_RESERVE(stacks->last_frames, count);
    stacks->last_bytes = bytes;
    stacks->last_frames.count = count;
    bool has_usual_fields = is_usual_frame(type);
    for (struct jfr_record entry = {.type = type}; count--;) {
        uint32_t size = (uint32_t)jfr_left(&cursor);
        if (size <= shared && count < known && frames[count].size == size)
            return;
        if (has_usual_fields) {
            entry.values[ROLE_METHOD] = jfr_number(&cursor);
            entry.values[ROLE_LINE] = jfr_number(&cursor);
            jfr_number(&cursor);
            entry.values[ROLE_TYPE] = jfr_number(&cursor);
        } else {
            jfr_read_fields(metadata, &cursor, &entry);
        }
        frames[count] = (struct jfr_last_frame){.size = size, .id = frame_id(stacks, &entry)};
    }
}

static struct jfr_stack decode(struct jfr_stacks *stacks, uint64_t key) {
    const struct jfr_metadata *metadata = &stacks->describer.pools->chunk->metadata;
    struct jfr_record trace;
    bool is_found = jfr_pools_get(stacks->describer.pools, stacks->type, key, &trace);
    const struct jfr_field *field = jfr_type_field(trace.type, ROLE_FRAMES);
    if (!is_found || !field || !field->is_array || field->form != FORM_FIELDS)
        return (struct jfr_stack){0};
    struct jfr_cursor cursor = jfr_record_cursor(&trace, ROLE_FRAMES);
    uint32_t count = jfr_count(&cursor), depth = 0;
    if (count > MAX_FRAMES)
        return (struct jfr_stack){.is_too_deep = true};
    VECTOR_RESERVE(stacks->ids, stacks->ids.count + count);
    uint32_t *ids = stacks->ids.items + stacks->ids.count;
    read_frames(stacks, &metadata->types.items[field->type], cursor, count);
    for (uint32_t i = 0; i < count; i++) {
        ids[depth] = stacks->last_frames.items[i].id;
        depth += ids[depth] != NO_ID;
    }
    stacks->ids.count += depth;
    return (struct jfr_stack){
        .frames = {.first = (uint32_t)stacks->ids.count - depth, .count = depth},
        .is_known = true,
        .is_truncated = trace.values[ROLE_TRUNCATED] != 0,
    };
}

struct jfr_stack jfr_stacks_get(struct jfr_stacks *stacks, uint64_t key) {
    uint32_t id = id_map_intern(&stacks->keys, key);
    if (id == stacks->list.count)
        *VECTOR_PUSH(stacks->list) = decode(stacks, key);
    return stacks->list.items[id];
}
