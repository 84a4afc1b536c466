#include "lib/stacks/repeats.h"

#include <stdlib.h>

enum { HEAD_WORDS = 3, MOST_WORDS = 1 << 20 };

/*
 * Each time it has taken this many stacks more, it goes on only if it has found at least a quarter
 * as many as it holds. Otherwise it pauses for PAUSE times that many.
 */
enum { STACKS_A_CHECK = 1024, PAUSE = 64 };

void repeats_deinit(struct repeats *repeats) {
    index_deinit(&repeats->index);
    free(repeats->words.items);
    *repeats = (struct repeats){0};
}

static void remember(struct repeats *repeats, uint32_t root, const struct stack *rest,
                     uint32_t hash) {
    size_t count = repeats->index.count;
    bool finds_little = count && count % STACKS_A_CHECK == 0 && repeats->found < count / 4;
    if (finds_little || repeats->words.count > MOST_WORDS) {
        bool pays = !finds_little && repeats->found >= count;
        repeats_deinit(repeats);
        repeats->pause = pays ? 0 : PAUSE * count;
        return;
    }
    index_add(&repeats->index, hash, (uint32_t)repeats->words.count);
    id_list_add(&repeats->words, (uint32_t[]){rest->id, rest->depth, root}, HEAD_WORDS);
    id_list_add(&repeats->words, rest->frames, rest->depth);
}

uint32_t repeats_find(struct repeats *repeats, uint32_t root, const struct stack *rest) {
    if (repeats->pause) {
        repeats->pause--;
        return rest->id;
    }
    size_t size = rest->depth * sizeof *rest->frames, step = 0;
    uint32_t hash = hash_bytes(rest->frames, size) + root;
    for (uint32_t at; (at = index_next(&repeats->index, hash, &step)) != NO_ID;) {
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
