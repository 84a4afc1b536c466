#include "collapse/readers/chrome/profiles.h"

#include <stdlib.h>

#include "collapse/v8/samples.h"
#include "lib/base/sort.h"
#include "lib/profile/timestamp.h"

void chrome_profiles_deinit(struct chrome_profiles *profiles) {
    for (size_t i = 0; i < profiles->list.count; i++)
        free(profiles->list.items[i].chunks.items);
    v8_document_deinit(&profiles->document);
    id_map_deinit(&profiles->keys);
    id_map_deinit(&profiles->nodes);
    free(profiles->list.items);
    free(profiles->samples.items);
}

uint32_t chrome_profiles_find(struct chrome_profiles *profiles, uint64_t key, uint32_t thread) {
    uint32_t at = id_map_intern(&profiles->keys, key);
    if (at == profiles->list.count)
        *VECTOR_PUSH(profiles->list) = (struct chrome_profile){.thread = thread};
    return at;
}

/* No id becomes 0, which as a parent means none. */
static void renumber(struct chrome_profiles *profiles, uint64_t profile, uint32_t *id) {
    if (*id != NO_ID)
        *id = id_map_intern(&profiles->nodes, profile << 32 | *id) + 1;
}

static void keep_nodes(struct chrome_profiles *profiles, uint32_t profile) {
    struct v8_document *document = &profiles->document;
    while (profiles->kept.nodes < document->nodes.count)
        renumber(profiles, profile, &document->nodes.items[profiles->kept.nodes++].id);
    while (profiles->kept.children < document->children.count)
        renumber(profiles, profile, &document->children.items[profiles->kept.children++].id);
    while (profiles->kept.parents < document->parents.count) {
        uint32_t *parent = &document->parents.items[profiles->kept.parents++].id;
        if (*parent)
            renumber(profiles, profile, parent);
    }
    profiles->kept.lines = document->lines.count;
}

void chrome_profiles_add_chunk(struct chrome_profiles *profiles, uint32_t profile, uint64_t time) {
    struct v8_document *document = &profiles->document;
    size_t count = MIN(document->samples.count, document->times.count);
    size_t first = profiles->samples.count;
    bool has_lines = document->sample_lines.count == document->samples.count;
    keep_nodes(profiles, profile);
    for (size_t i = 0; i < count; i++) {
        renumber(profiles, profile, &document->samples.items[i]);
        *VECTOR_PUSH(profiles->samples) =
            (struct chrome_sample){.time = document->times.items[i],
                                   .node = document->samples.items[i],
                                   .line = has_lines ? document->sample_lines.items[i] : 0};
    }
    profiles->untimed += document->samples.count - count;
    profiles->list.items[profile].seen |= document->seen;
    if (count)
        *VECTOR_PUSH(profiles->list.items[profile].chunks) =
            (struct chrome_chunk){.time = time, .first = first, .end = first + count};
}

void chrome_profiles_end_event(struct chrome_profiles *profiles) {
    struct v8_document *document = &profiles->document;
    document->nodes.count = document->tree.calls.count = profiles->kept.nodes;
    document->children.count = profiles->kept.children;
    document->parents.count = profiles->kept.parents;
    document->lines.count = profiles->kept.lines;
    document->samples.count = document->times.count = document->sample_lines.count = 0;
    document->allocations.count = document->open_functions.count = 0;
    document->seen = 0;
}

/* A full buffer drops whole events, and with them nodes that later ones name. */
static void add_lost_nodes(struct chrome_profiles *profiles) {
    struct v8_document *document = &profiles->document;
    bool *is_there = xcalloc(profiles->nodes.keys.count + 1, sizeof *is_there);
    for (size_t at = 0; at < document->nodes.count; at++)
        if (document->nodes.items[at].id != NO_ID)
            is_there[document->nodes.items[at].id] = true;
    struct v8_node lost = {0};
    for (lost.id = 1; lost.id <= profiles->nodes.keys.count; lost.id++) {
        if (is_there[lost.id])
            continue;
        if (!profiles->lost_nodes++)
            lost.function =
                v8_document_read_call_frame(document, SPAN("{\"functionName\":\"[unknown]\"}"));
        v8_document_add_node(document, lost, NO_ID);
    }
    free(is_there);
}

/* With its `Profile` event lost, a profile's first chunk is taken to end when it was written. */
static long double start_of(const struct chrome_profiles *profiles,
                            const struct chrome_profile *profile) {
    if (profile->has_start)
        return profile->start;
    struct chrome_chunk chunk = profile->chunks.items[0];
    long double start = (long double)chunk.time - CHROME_TIME_ZERO;
    for (size_t i = chunk.first; i < chunk.end; i++)
        start -= profiles->samples.items[i].time;
    return start / MICROSECOND;
}

/* Gives a profile's samples their timestamps, and leaves its chunks in order. */
static struct error *find_times(struct chrome_profiles *profiles, struct chrome_profile *profile) {
    struct v8_document *document = &profiles->document;
    struct chrome_sample *samples = profiles->samples.items;
    const struct chrome_chunk *chunks = profile->chunks.items;
    sort_by_key(profile->chunks.items, profile->chunks.count, sizeof *chunks);
    document->samples.count = document->times.count = 0;
    for (size_t at = 0; at < profile->chunks.count; at++) {
        for (size_t i = chunks[at].first; i < chunks[at].end; i++) {
            *VECTOR_PUSH(document->samples) = samples[i].node;
            *VECTOR_PUSH(document->times) = samples[i].time;
        }
    }
    document->seen = profile->seen;
    document->start = start_of(profiles, profile);
    TRY(v8_samples_find_times(document));
    for (size_t at = 0, next = 0; at < profile->chunks.count; at++)
        for (size_t i = chunks[at].first; i < chunks[at].end; i++)
            samples[i].time = document->times.items[next++];
    return NULL;
}

/* Two profilers may sample one thread at once. *COVERED is how far it has samples already. */
static void append(struct chrome_profiles *profiles, const struct chrome_profile *profile,
                   struct task task, int64_t *covered) {
    struct v8_document *document = &profiles->document;
    struct v8_thread thread = {.task = task, .first = document->samples.count};
    for (size_t at = 0; at < profile->chunks.count; at++) {
        struct chrome_chunk chunk = profile->chunks.items[at];
        for (size_t i = chunk.first; i < chunk.end; i++) {
            struct chrome_sample sample = profiles->samples.items[i];
            if (sample.time < *covered) {
                profiles->repeated++;
                continue;
            }
            *covered = sample.time;
            *VECTOR_PUSH(document->samples) = sample.node;
            *VECTOR_PUSH(document->times) = sample.time;
            if (document->keeps_lines)
                *VECTOR_PUSH(document->sample_lines) = sample.line;
        }
    }
    thread.end = document->samples.count;
    *VECTOR_PUSH(document->threads) = thread;
}

struct error *chrome_profiles_join(struct chrome_profiles *profiles,
                                   const struct chrome_threads *threads) {
    struct v8_document *document = &profiles->document;
    chrome_profiles_end_event(profiles);
    add_lost_nodes(profiles);
    TRY(call_tree_check_size(&document->tree, profiles->samples.count));
    for (size_t i = 0; i < profiles->list.count; i++) {
        struct chrome_profile *profile = &profiles->list.items[i];
        profile->first_time = UINT64_MAX;
        if (!profile->chunks.count)
            continue;
        TRY(find_times(profiles, profile));
        profile->first_time = (uint64_t)document->times.items[0];
    }
    sort_by_key(profiles->list.items, profiles->list.count, sizeof *profiles->list.items);
    document->seen = document->samples.count = document->times.count = 0;
    int64_t *covered = xcalloc(threads->list.count, sizeof *covered);
    for (size_t i = 0; i < profiles->list.count; i++) {
        const struct chrome_profile *profile = &profiles->list.items[i];
        append(profiles, profile, chrome_threads_task(threads, profile->thread),
               &covered[profile->thread]);
    }
    free(covered);
    return NULL;
}
