#include "lib/stacks/repeats.h"

#include <stdlib.h>

enum { HEAD_WORDS = 3, MOST_WORDS = 1 << 20 };

/*
 * Each time the cache has taken this many stacks more, it goes on only if it has found at least
 * half as many as it holds. Otherwise it pauses for PAUSE times that many.
 */
enum { STACKS_A_CHECK = 1024, PAUSE = 64 };

/* The survey takes one stack in this many, going by its innermost frames. */
enum { SURVEY_STEP = 32, SURVEY_FRAMES = 8 };

static void empty_cache(struct repeats *repeats, size_t pause) {
    index_deinit(&repeats->cache);
    repeats->words.count = repeats->found = 0;
    repeats->pause = pause;
}

void repeats_restart(struct repeats *repeats) {
    empty_cache(repeats, repeats->pause);
    repeats->survey_count = repeats->survey_repeats = 0;
}

void repeats_deinit(struct repeats *repeats) {
    index_deinit(&repeats->cache);
    index_deinit(&repeats->surveyed);
    free(repeats->words.items);
    *repeats = (struct repeats){0};
}

static uint32_t hash_stack(uint32_t root, const struct stack *rest) {
    return hash_bytes(rest->frames, rest->depth * sizeof *rest->frames) + root;
}

static void survey(struct repeats *repeats, uint32_t root, const struct stack *rest) {
    uint32_t count = MIN(rest->depth, SURVEY_FRAMES);
    if (!count ||
        hash_bytes(rest->frames + rest->depth - count, count * sizeof *rest->frames) % SURVEY_STEP)
        return;
    uint32_t hash = hash_stack(root, rest) / SURVEY_STEP;
    repeats->survey_count++;
    if (index_next(&repeats->surveyed, hash, &(size_t){0}) != NO_ID)
        repeats->survey_repeats++;
    else
        index_add(&repeats->surveyed, hash, 0);
}

static void remember(struct repeats *repeats, uint32_t root, const struct stack *rest,
                     uint32_t hash) {
    size_t count = repeats->cache.count;
    bool finds_little = count && count % STACKS_A_CHECK == 0 && repeats->found < count / 2;
    if (finds_little || repeats->words.count > MOST_WORDS) {
        empty_cache(repeats, !finds_little && repeats->found >= count ? 0 : PAUSE * count);
        return;
    }
    index_add(&repeats->cache, hash, (uint32_t)repeats->words.count);
    id_list_add(&repeats->words, (uint32_t[]){rest->id, rest->depth, root}, HEAD_WORDS);
    id_list_add(&repeats->words, rest->frames, rest->depth);
}

static uint32_t find_in_cache(struct repeats *repeats, uint32_t root, const struct stack *rest) {
    size_t size = rest->depth * sizeof *rest->frames, step = 0;
    uint32_t hash = hash_stack(root, rest);
    for (uint32_t at; (at = index_next(&repeats->cache, hash, &step)) != NO_ID;) {
        const uint32_t *head = repeats->words.items + at;
        if (head[1] == rest->depth && head[2] == root &&
            (!size || memcmp(head + HEAD_WORDS, rest->frames, size) == 0)) {
            repeats->found++;
            return head[0];
        }
    }
    remember(repeats, root, rest, hash);
    return rest->id;
}

uint32_t repeats_find(struct repeats *repeats, uint32_t root, const struct stack *rest) {
    uint32_t id = rest->id;
    if (repeats->pause)
        repeats->pause--;
    else
        id = find_in_cache(repeats, root, rest);
    if (id == rest->id)
        survey(repeats, root, rest);
    return id;
}
