#include "collapse/readers/jfr/first_allocations.h"

#include <stdlib.h>

#include "lib/profile/weight.h"

struct jfr_thread_bytes {
    bool is_new; /* It started within the recording. */

    bool has_samples;
    struct jfr_thread_event first;
    uint64_t last_time;
    uint64_t heaviest_later;
    weight_t sum_of_later;

    /* The JVM's earliest and latest count of all that the thread has allocated. */
    bool has_totals;
    struct jfr_thread_event opening, closing;
};

void jfr_first_allocations_deinit(struct jfr_first_allocations *firsts) {
    id_map_deinit(&firsts->thread_keys);
    id_map_deinit(&firsts->positions);
    free(firsts->threads.items);
    free(firsts->weights.items);
}

static void add_sample(struct jfr_thread_bytes *thread, const struct jfr_thread_event *sample) {
    uint64_t later = sample->bytes;
    if (!thread->has_samples || sample->time < thread->first.time) {
        later = thread->first.bytes;
        thread->first = *sample;
    }
    thread->has_samples = true;
    thread->last_time = MAX(thread->last_time, sample->time);
    thread->heaviest_later = MAX(thread->heaviest_later, later);
    thread->sum_of_later += later;
}

static void add_total(struct jfr_thread_bytes *thread, const struct jfr_thread_event *total) {
    if (!thread->has_totals || total->time < thread->opening.time)
        thread->opening = *total;
    if (total->time >= thread->closing.time)
        thread->closing = *total;
    thread->has_totals = true;
}

void jfr_first_allocations_add(struct jfr_first_allocations *firsts,
                               const struct jfr_thread_event *event) {
    struct jfr_thread_bytes *thread =
        ID_MAP_ITEM(&firsts->thread_keys, firsts->threads, event->thread);
    if (event->kind == KIND_ALLOC)
        add_sample(thread, event);
    else if (event->kind == KIND_ALLOCATED)
        add_total(thread, event);
    else
        thread->is_new = true;
    firsts->has_totals |= thread->has_totals;
}

static uint64_t weigh_first(const struct jfr_thread_bytes *thread) {
    const struct jfr_thread_event *opening = &thread->opening, *closing = &thread->closing;
    uint64_t weight = thread->first.bytes;
    if (thread->has_totals && opening->time <= thread->first.time && opening->bytes <= weight)
        return weight - opening->bytes;
    /* It may count from a sample of an earlier recording. The totals tell how much is left for it.
     */
    if (opening->time < closing->time && thread->last_time <= closing->time) {
        weight_t left = (weight_t)closing->bytes - opening->bytes - thread->sum_of_later;
        return (uint64_t)MIN(MAX(left, 0), weight);
    }
    return weight <= thread->heaviest_later ? weight : 0;
}

void jfr_first_allocations_end_recording(struct jfr_first_allocations *firsts) {
    for (size_t i = 0; i < firsts->threads.count; i++) {
        const struct jfr_thread_bytes *thread = &firsts->threads.items[i];
        /* If the JVM lists totals, it does so for every thread that is there at the start. */
        bool is_old = !thread->is_new && (thread->has_totals || !firsts->has_totals);
        uint64_t weight = is_old ? weigh_first(thread) : thread->first.bytes;
        if (weight < thread->first.bytes)
            *ID_MAP_ITEM(&firsts->positions, firsts->weights, thread->first.position) = weight;
    }
    id_map_deinit(&firsts->thread_keys);
    firsts->thread_keys = (struct id_map){0};
    firsts->threads.count = 0;
    firsts->has_totals = false;
}

uint64_t jfr_first_allocations_weigh(const struct jfr_first_allocations *firsts, uint64_t position,
                                     uint64_t weight) {
    uint32_t id = id_map_find(&firsts->positions, position);
    return id == NO_ID ? weight : firsts->weights.items[id];
}
