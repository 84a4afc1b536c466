#include "collapse/readers/perf_data/deferred.h"

#include <stdlib.h>

/* The samples' frames and payloads are copied, one sample after the other. */
struct waiting_thread {
    uint64_t cookie;
    VECTOR(struct decoded_sample) samples;
    id_list frames;
    struct buffer payloads;
};

void deferred_deinit(struct deferred *deferred) {
    for (size_t i = 0; i < deferred->threads.count; i++) {
        free(deferred->threads.items[i].samples.items);
        free(deferred->threads.items[i].frames.items);
        buffer_deinit(&deferred->threads.items[i].payloads);
    }
    free(deferred->threads.items);
    free(deferred->joined.items);
    id_map_deinit(&deferred->tids);
}

/* Passes on the thread's samples, each with the stack of CHAIN, which may be empty, at its root. */
static struct error *release(struct deferred *deferred, struct waiting_thread *thread,
                             const struct decoded_sample *chain) {
    const struct sample *user = &chain->sample;
    const uint32_t *frames = VECTOR_RESERVE(thread->frames, 0);
    struct span payloads = buffer_span(&thread->payloads);
    size_t count = thread->samples.count;
    thread->samples.count = thread->frames.count = thread->payloads.size = 0;
    for (size_t i = 0; i < count; i++) {
        struct decoded_sample *decoded = &thread->samples.items[i];
        deferred->joined.count = 0;
        id_list_add(&deferred->joined, user->stack,
                    decoded->change == TASK_SAMPLED ? user->depth : 0);
        id_list_add(&deferred->joined, frames, decoded->sample.depth);
        frames += decoded->sample.depth;
        decoded->payload = span_head(payloads, decoded->payload.size);
        payloads = span_skip(payloads, decoded->payload.size);
        decoded->sample.stack = deferred->joined.items;
        decoded->sample.depth = (uint32_t)deferred->joined.count;
        decoded->facts.lacks_caller = chain->facts.lacks_caller;
        decoded->facts.chain_depth = MAX(decoded->facts.chain_depth, chain->facts.chain_depth);
        TRY(deferred->pass_on(deferred->context, decoded));
    }
    return NULL;
}

struct error *deferred_add(struct deferred *deferred, struct decoded_sample *decoded) {
    uint64_t cookie = decoded->facts.cookie;
    struct waiting_thread *thread =
        ID_MAP_ITEM(&deferred->tids, deferred->threads, (uint32_t)decoded->sample.task.tid);
    if (decoded->is_deferred_chain)
        return cookie == thread->cookie ? release(deferred, thread, decoded) : NULL;
    if (!cookie && (decoded->change == TASK_SAMPLED || !thread->samples.count))
        return deferred->pass_on(deferred->context, decoded);
    if (cookie && cookie != thread->cookie) {
        TRY(release(deferred, thread, &(struct decoded_sample){0}));
        thread->cookie = cookie;
    }
    /* A stack that comes in two parts was not unwound, and its batch will be gone. */
    decoded->facts.user_depth = 0;
    *VECTOR_PUSH(thread->samples) = *decoded;
    id_list_add(&thread->frames, decoded->sample.stack, decoded->sample.depth);
    buffer_add(&thread->payloads, decoded->payload);
    return NULL;
}

struct error *deferred_finish(struct deferred *deferred) {
    for (size_t i = 0; i < deferred->threads.count; i++)
        TRY(release(deferred, &deferred->threads.items[i], &(struct decoded_sample){0}));
    return NULL;
}
