#include "lib/frames/frame_table.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/frames/spelling.h"
#include "lib/frames/tiers.h"

/* In a key, each fact comes after a newline, which no text holds. */
static void add_fact(struct buffer *key, struct span text) {
    buffer_add_char(key, '\n');
    while (text.size) {
        buffer_add(key, span_cut(&text, '\n'));
        buffer_add_string(key, text.size ? " " : "");
    }
}

void frame_key_add_facts(struct buffer *key, const struct hidden_facts *facts) {
    add_fact(key, facts->library);
    add_fact(key, facts->module);
    add_fact(key, facts->file);
    buffer_add_char(key, '\n');
    buffer_add_number(key, facts->line);
    if (facts->tag)
        buffer_add_char(key, facts->tag);
    buffer_add_string(key, facts->is_thread ? "\nthread" : "");
    if (facts->place.unit)
        buffer_printf(key, "\n\n%" PRIu64 " %" PRIu64 " %" PRIu64, facts->place.unit,
                      facts->place.function, facts->place.address);
}

void frame_key_copy_facts(struct buffer *text, const struct frame_table *table, uint32_t id) {
    buffer_add(text, span_skip(names_get(&table->keys, id), frame_at(table, id)->text.size));
}

static const struct code_place *take_place(struct span text, struct arena *room) {
    struct code_place *place = arena_alloc(room, sizeof *place);
    *place = (struct code_place){0};
    span_to_decimal(span_cut(&text, ' '), &place->unit);
    span_to_decimal(span_cut(&text, ' '), &place->function);
    span_to_decimal(text, &place->address);
    return place;
}

static void take_facts(struct frame *frame, struct span facts, struct arena *room) {
    struct span library = span_cut(&facts, '\n'), module = span_cut(&facts, '\n');
    struct span file = span_cut(&facts, '\n');
    uint64_t line = 0;
    struct span line_and_tag = span_cut(&facts, '\n');
    if (line_and_tag.size && !is_digit(span_last(line_and_tag))) {
        if (!frame_is_tagged(frame))
            spelling_set_tag(frame, (enum tag)span_last(line_and_tag));
        line_and_tag.size--;
    }
    span_to_decimal(line_and_tag, &line);
    if (span_cut(&facts, '\n').size && frame->kind == FRAME_CODE)
        frame->kind = FRAME_THREAD;
    if (facts.size)
        frame->place = take_place(facts, room);
    if (library.size) {
        frame->hides_library = !frame->library.size;
        frame->library = library;
        frame->module = module;
    }
    if (file.size && !span_equal(file, SPAN("??")))
        spelling_set_source(frame, file, (uint32_t)line);
}

/* A tier may be marked in the middle of a name, so the name without it needs room of its own. */
static void remove_tier(struct frame *frame, struct arena *room) {
    struct untiered plain = tiers_remove(frame->bare);
    frame->has_tier = plain.kind.size + plain.rest.size != frame->bare.size;
    if (!frame->has_tier)
        return;
    struct span before = span_between(frame->name.data, frame->bare.data);
    struct span parts[] = {before, plain.kind, plain.rest,
                           span_between(span_end(frame->bare), span_end(frame->name))};
    char *text = arena_alloc(room, frame->name.size), *end = text;
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        end = mempcpy(end, parts[i].data, parts[i].size);
    frame->untiered = span_between(text, end);
    frame->bare = (struct span){text + before.size, plain.kind.size + plain.rest.size};
}

void frame_table_deinit(struct frame_table *table) {
    arena_deinit(&table->derived);
    names_deinit(&table->keys);
    free(table->list.items);
    *table = (struct frame_table){0};
}

void frame_table_reserve(struct frame_table *table, size_t count) {
    VECTOR_RESERVE(table->list, count);
    VECTOR_RESERVE(table->keys.list, count);
    index_reserve(&table->keys.index, count);
}

uint32_t frame_table_intern(struct frame_table *table, struct span key) {
    uint32_t id = names_intern(&table->keys, key);
    if (id < table->list.count)
        return id;
    struct span facts = names_get(&table->keys, id);
    *VECTOR_PUSH(table->list) = spelling_parse(span_cut(&facts, '\n'));
    if (facts.size)
        take_facts(&VECTOR_LAST(table->list), facts, &table->derived);
    remove_tier(&VECTOR_LAST(table->list), &table->derived);
    return id;
}

void frame_table_renumber(struct frame_table *table, const uint32_t *new_ids, uint32_t count) {
    names_renumber(&table->keys, new_ids, count);
    struct frame *frames = xreallocarray(NULL, count, sizeof *frames);
    for (uint32_t id = 0; id < table->list.count; id++)
        if (new_ids[id] < count)
            frames[new_ids[id]] = table->list.items[id];
    free(table->list.items);
    table->list.items = frames;
    table->list.count = table->list.capacity = count;
}

uint32_t frame_table_find(const struct frame_table *table, enum frame_kind kind) {
    for (uint32_t id = 0; id < frame_count(table); id++)
        if (frame_at(table, id)->kind == kind)
            return id;
    return NO_ID;
}
