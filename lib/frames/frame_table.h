/* The frame table: each distinct frame of a profile once. */
#pragma once

#include "lib/base/names.h"
#include "lib/frames/frame.h"

/* What a program can ask to have kept about each frame, whatever its text shows. */
struct hidden_facts {
    struct span library;
    struct span module;
    struct span file;
    uint32_t line;
    char tag; /* That of spelling.h, or 0. One in the text wins over it. */
    bool is_thread;
    struct code_place place;
};

/*
 * A frame is identified by its key: its text, and then any hidden facts. Frames that read the same
 * are therefore one frame, unless a program has asked for facts that tell them apart.
 */
void frame_key_add_facts(struct buffer *key, const struct hidden_facts *facts);

/* Ids count from 0. All zeros is an empty table. */
struct frame_table {
    struct names keys;
    VECTOR(struct frame) list;
    struct arena derived; /* What frames point to, apart from their keys. */
};

void frame_table_deinit(struct frame_table *table);

/* Makes room for COUNT frames in all. */
void frame_table_reserve(struct frame_table *table, size_t count);

uint32_t frame_table_intern(struct frame_table *table, struct span key);

/* Gives each frame its id in NEW_IDS. Those that get COUNT or more are forgotten. */
void frame_table_renumber(struct frame_table *table, const uint32_t *new_ids, uint32_t count);

/* Appends the hidden facts of a frame in TABLE to TEXT, which makes it the key of a renamed one. */
void frame_key_copy_facts(struct buffer *text, const struct frame_table *table, uint32_t id);

/* The result lasts until the next frame is interned, and its texts as long as the table. */
static inline const struct frame *frame_at(const struct frame_table *table, uint32_t id) {
    return &table->list.items[id];
}

static inline uint32_t frame_count(const struct frame_table *table) {
    return (uint32_t)table->list.count;
}

/* The first frame of that kind, or NO_ID. */
uint32_t frame_table_find(const struct frame_table *table, enum frame_kind kind);
