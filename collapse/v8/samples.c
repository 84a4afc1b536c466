#include "collapse/v8/samples.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/id_map.h"
#include "lib/profile/timestamp.h"

/* The position of each node by its id. V8 numbers them from 1, so a plain table holds most. */
struct positions {
    uint32_t *table; /* A position plus one, or 0. */
    size_t size;
    struct id_map large_ids;
    id_list of_large_ids;
};

static uint32_t position_of(const struct positions *positions, uint32_t id) {
    if (id < positions->size)
        return positions->table[id] - 1;
    uint32_t at = id_map_find(&positions->large_ids, id);
    return at < positions->of_large_ids.count ? positions->of_large_ids.items[at] - 1 : NO_ID;
}

static struct error *damaged(const char *cause) {
    return error_create("the profile is damaged: %s; save it again", cause);
}

static struct error *set_parent(struct v8_document *document, uint32_t child, uint32_t parent) {
    if (child == NO_ID || parent == NO_ID)
        return damaged("a node names a child or a parent that is not there");
    uint32_t *known = &document->tree.calls.items[child].parent;
    if (*known != NO_ID && *known != parent)
        return damaged("a node has two parents");
    *known = parent;
    return NULL;
}

static struct error *link_all(struct v8_document *document, struct positions *positions) {
    for (uint32_t at = 0; at < document->nodes.count; at++) {
        uint32_t id = document->nodes.items[at].id;
        if (id == NO_ID)
            continue;
        uint32_t *entry = id < positions->size
                              ? &positions->table[id]
                              : ID_MAP_ITEM(&positions->large_ids, positions->of_large_ids, id);
        if (*entry)
            return damaged("two nodes have the same id");
        *entry = at + 1;
    }
    for (size_t i = 0; i < document->children.count; i++) {
        struct v8_link link = document->children.items[i];
        TRY(set_parent(document, position_of(positions, link.id), link.node));
    }
    for (size_t i = 0; i < document->parents.count; i++) {
        struct v8_link link = document->parents.items[i];
        uint32_t parent = position_of(positions, link.id);
        /* Some converters give the root a parent of 0 or -1. */
        if (parent != NO_ID || (link.id && link.id != NO_ID))
            TRY(set_parent(document, link.node, parent));
    }
    for (size_t i = 0; i < document->samples.count; i++)
        document->samples.items[i] = position_of(positions, document->samples.items[i]);
    return NULL;
}

struct error *v8_samples_link(struct v8_document *document) {
    struct positions positions = {.size = 2 * document->nodes.count + 2};
    positions.table = xcalloc(positions.size, sizeof *positions.table);
    /* Nothing needs the ids of a nested tree with no samples, and old versions repeat them. */
    bool needs_ids = document->samples.count || document->children.count || document->parents.count;
    struct error *error = needs_ids ? link_all(document, &positions) : NULL;
    free(positions.table);
    id_map_deinit(&positions.large_ids);
    free(positions.of_large_ids.items);
    return error;
}

/* Late samples come after all others, and their nodes are the next few that V8 made. */
struct v8_strays v8_samples_find_strays(const struct v8_document *document) {
    enum { MOST_LATE_NODES = 16 };
    struct id_map ids = {0};
    uint32_t last_id = 0, last_ordinal = 0, first_stray = UINT32_MAX;
    for (size_t at = 0; at < document->nodes.count && document->allocations.count; at++) {
        id_map_intern(&ids, document->nodes.items[at].id);
        last_id = MAX(last_id, document->nodes.items[at].id);
    }
    struct v8_strays strays = {.are_late = true};
    for (size_t i = 0; i < document->allocations.count && last_id != NO_ID; i++) {
        struct v8_allocation sample = document->allocations.items[i];
        if (sample.node == NO_ID || id_map_find(&ids, sample.node) != NO_ID) {
            last_ordinal = MAX(last_ordinal, sample.ordinal);
            continue;
        }
        strays.count++;
        strays.weight += weight_of(sample.size);
        strays.are_late &= sample.node > last_id && sample.node - last_id <= MOST_LATE_NODES;
        first_stray = MIN(first_stray, sample.ordinal);
    }
    strays.are_late &= first_stray > last_ordinal;
    id_map_deinit(&ids);
    return strays;
}

/* Returns 0 for a time that cannot be. */
static int64_t nanoseconds_of(const struct v8_document *document, long double time) {
    time *= v8_document_has(document, V8_HEAD) ? SECOND : MICROSECOND;
    return time > 0 && time < V8_LATEST_TIME ? llroundl(time) : 0;
}

uint64_t v8_samples_duration(const struct v8_document *document) {
    int64_t length = nanoseconds_of(document, document->end - document->start);
    return v8_document_has(document, V8_START) ? (uint64_t)length : 0;
}

/*
 * V8 merges the samples of two threads, so a delta can be negative. As in speedscope, a run of
 * samples of one node then starts no earlier than the run before it, and ends where the next
 * starts.
 */
static void keep_in_order(const uint32_t *samples, int64_t *times, size_t count) {
    int64_t run_start = 0;
    for (size_t i = 0; i < count; i++) {
        times[i] = MAX(times[i], run_start);
        if (!i || samples[i] != samples[i - 1])
            run_start = times[i];
    }
    for (size_t i = count; i-- > 1;)
        times[i - 1] = MIN(times[i - 1], times[i]);
}

struct error *v8_samples_find_times(struct v8_document *document) {
    int64_t *times = document->times.items, now = nanoseconds_of(document, document->start);
    bool are_deltas = v8_document_has(document, V8_DELTAS);
    /* The legacy layout has one more timestamp than samples, at which the last one ends. */
    document->times.count = MIN(document->times.count, document->samples.count);
    for (size_t i = 0; i < document->times.count; i++) {
        now = times[i] += are_deltas ? now : 0;
        if (llabs(now) >= V8_LATEST_TIME)
            return damaged("the time of a sample is out of range");
    }
    keep_in_order(document->samples.items, times, document->times.count);
    return NULL;
}

/* How far the dealing of one node's samples has come. */
struct hand {
    uint64_t ticks;   /* Of all its lines, */
    uint64_t passed;  /* and of those before LINE. */
    uint32_t line;    /* A position among the document's lines. */
    uint32_t samples; /* All of them, */
    uint32_t dealt;   /* and those that have their line. */
};

/* Returns the position of a new call beside NODE, for one of its lines. */
static uint32_t add_line(struct v8_document *document, struct v8_functions *functions,
                         uint32_t node, uint32_t line) {
    uint32_t function = document->nodes.items[node].function;
    v8_document_add_node(document, (struct v8_node){.id = NO_ID, .function = function},
                         document->tree.calls.items[node].parent);
    VECTOR_LAST(document->tree.calls).frame = v8_functions_locate(functions, function, line);
    return (uint32_t)document->nodes.count - 1;
}

void v8_samples_move_to_lines(struct v8_document *document, struct v8_functions *functions) {
    struct id_map places = {0};
    id_list calls = {0};
    for (size_t i = 0; i < document->sample_lines.count; i++) {
        uint32_t *node = &document->samples.items[i], line = document->sample_lines.items[i];
        if (!line || *node == NO_ID)
            continue;
        uint32_t *call = ID_MAP_ITEM(&places, calls, (uint64_t)*node << 32 | line);
        if (!*call)
            *call = add_line(document, functions, *node, line);
        *node = *call;
    }
    id_map_deinit(&places);
    free(calls.items);
}

void v8_samples_deal_to_lines(struct v8_document *document, struct v8_functions *functions) {
    const struct v8_line *lines = document->lines.items;
    uint32_t first_call = (uint32_t)document->nodes.count, *samples = document->samples.items;
    struct hand *hands = xcalloc(first_call, sizeof *hands);
    for (uint32_t at = 0; at < document->lines.count; at++) {
        uint32_t node = lines[at].node;
        hands[node].line = hands[node].ticks ? hands[node].line : at;
        hands[node].ticks += lines[at].ticks;
        add_line(document, functions, node, lines[at].line);
    }
    for (size_t i = 0; i < document->samples.count; i++)
        if (samples[i] != NO_ID)
            hands[samples[i]].samples++;
    for (size_t i = 0; i < document->samples.count; i++) {
        if (samples[i] == NO_ID || !hands[samples[i]].ticks)
            continue;
        struct hand *hand = &hands[samples[i]];
        uint64_t tick = (uint64_t)((hand->dealt++ + 0.5L) * hand->ticks / hand->samples);
        for (;
             lines[hand->line].node != samples[i] || hand->passed + lines[hand->line].ticks <= tick;
             hand->line++)
            hand->passed += lines[hand->line].node == samples[i] ? lines[hand->line].ticks : 0;
        samples[i] = first_call + hand->line;
    }
    free(hands);
}
