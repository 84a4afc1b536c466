#include "collapse/readers/perf_script/known_lines.h"

#include <stdlib.h>

enum { STORE_SIZE = 8 << 20, MOST_ENTRIES = 128 << 10, LONGEST_STORED = 64 << 10 };

/* The hash sees only a part of the text, so this bounds the comparisons for one look-up. */
enum { MOST_WITH_ONE_HASH = 8 };

/* perf prints an address in the sixteen columns after a tab. */
enum { WORD = sizeof(uint64_t), ADDRESS_END = 1 + 2 * WORD };

static struct known_frames *entry_at(const struct known_lines *known, uint32_t position) {
    return (void *)(known->store + position);
}

static void forget_all(struct known_lines *known) {
    index_deinit(&known->index);
    index_reserve(&known->index, 1);
    known->stored = sizeof(struct known_frames);
}

void known_lines_init(struct known_lines *known) {
    *known = (struct known_lines){.store = xmalloc(STORE_SIZE)};
    forget_all(known);
}

void known_lines_deinit(struct known_lines *known) {
    index_deinit(&known->index);
    free(known->store);
}

static bool is_full(const struct known_lines *known) {
    return known->index.count >= MOST_ENTRIES || known->stored > STORE_SIZE - 8 * LONGEST_STORED;
}

void known_lines_make_room(struct known_lines *known) {
    if (is_full(known))
        forget_all(known);
}

static inline uint64_t mix(uint64_t hash, const char *word) {
    uint64_t value;
    memcpy(&value, word, sizeof value);
    hash = (hash + value) * HASH_MULTIPLIER;
    return hash ^ hash >> 32;
}

static inline uint32_t hash_lines(const struct line_index *index, struct line_range lines) {
    struct span text = line_index_text(index, lines);
    if (text.size < ADDRESS_END)
        return hash_bytes(text.data, text.size);
    const char *middle = line_index_start(index, (lines.first + lines.end) / 2) + 1 + WORD;
    uint64_t hash = mix(mix(text.size, text.data + 1), text.data + 1 + WORD);
    return (uint32_t)(mix(hash, MIN(middle, span_end(text) - WORD)) >> 32);
}

static inline bool holds(const struct known_frames *entry, struct span text) {
    return entry->size == text.size &&
           memcmp(entry->frames + entry->count, text.data, text.size) == 0;
}

/* *RIVALS counts the others that have the same hash. */
static const struct known_frames *find(const struct known_lines *known, struct span text,
                                       uint32_t hash, size_t *rivals) {
    size_t step = 0;
    for (uint32_t at; (at = index_next(&known->index, hash, &step)) != NO_ID; ++*rivals)
        if (at && holds(entry_at(known, at), text))
            return entry_at(known, at);
    return NULL;
}

void known_lines_find(const struct known_lines *known, const struct line_index *text,
                      struct lines_query *queries, size_t count) {
    struct lines_query *end = queries + count;
    for (struct lines_query *query = queries; query < end; query++)
        index_prefetch(&known->index, query->hash = hash_lines(text, query->lines));
    for (struct lines_query *query = queries; query < end; query++) {
        query->found = entry_at(known, index_guess(&known->index, query->hash));
        prefetch(query->found);
        prefetch((const char *)query->found + 64);
        prefetch((const char *)query->found + 128);
    }
    for (struct lines_query *query = queries; query < end; query++) {
        struct span lines = line_index_text(text, query->lines);
        if (query->found == entry_at(known, 0) || !holds(query->found, lines))
            query->found = find(known, lines, query->hash, &(size_t){0});
    }
}

void known_lines_add(struct known_lines *known, const struct line_index *index,
                     struct line_range lines, const uint32_t *frames, size_t count) {
    struct span text = line_index_text(index, lines);
    uint32_t hash = hash_lines(index, lines);
    size_t rivals = 0;
    if (text.size > LONGEST_STORED || is_full(known) || find(known, text, hash, &rivals) ||
        rivals >= MOST_WITH_ONE_HASH)
        return;
    struct known_frames *entry = entry_at(known, (uint32_t)known->stored);
    *entry = (struct known_frames){
        .id = ++known->last_id, .size = (uint32_t)text.size, .count = (uint32_t)count};
    memcpy(entry->frames, frames, count * sizeof *frames);
    memcpy(entry->frames + count, text.data, text.size);
    index_add(&known->index, hash, (uint32_t)known->stored);
    size_t room = sizeof *entry + count * sizeof *frames + text.size;
    known->stored += (room + _Alignof(struct known_frames) - 1) & -_Alignof(struct known_frames);
}

bool known_lines_notice(struct known_lines *known, const struct line_index *text,
                        struct line_range lines) {
    uint32_t hash = ~hash_lines(text, lines);
    if (index_next(&known->index, hash, &(size_t){0}) != NO_ID)
        return true;
    index_add(&known->index, hash, 0);
    return false;
}
