#include "collapse/readers/perf_script/sample_sums.h"

#include <stdlib.h>

void sample_sums_deinit(struct sample_sums *sums) {
    free(sums->list.items);
    index_deinit(&sums->index);
    free(sums->frames.items);
    names_deinit(&sums->sources);
    free(sums->headings.items);
}

void sample_sums_clear(struct sample_sums *sums) {
    sums->list.count = sums->frames.count = 0;
    index_deinit(&sums->index);
}

static uint64_t join_halves(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

static uint32_t high_half(uint64_t word) {
    return (uint32_t)(word >> 32);
}

static uint32_t intern_source(struct sample_sums *sums, struct heading heading) {
    struct buffer key = {0};
    buffer_add(&key, heading.task.comm);
    buffer_add_char(&key, '\n');
    buffer_add(&key, heading.event);
    buffer_add(&key, (struct span){(char[]){(char)heading.fields, (char)heading.task.has_pid}, 2});
    uint32_t id = names_intern(&sums->sources, buffer_span(&key));
    buffer_deinit(&key);
    if (id < sums->headings.count)
        return id;
    const char *kept = names_get(&sums->sources, id).data;
    heading.task.comm.data = kept;
    heading.event.data = kept + heading.task.comm.size + 1;
    *VECTOR_PUSH(sums->headings) = (struct heading){
        .fields = heading.fields, .task = heading.task, .event = heading.event, .rest = SPAN("")};
    return id;
}

static void start_sum(struct sample_sums *sums, struct sample_key key, uint32_t hash,
                      const struct known_frames *callers) {
    index_add(&sums->index, hash, (uint32_t)sums->list.count);
    *VECTOR_PUSH(sums->list) = (struct sample_sum){
        .key = key, .first_frame = (uint32_t)sums->frames.count, .depth = 1 + callers->count};
    *VECTOR_PUSH(sums->frames) = high_half(key.leaf_and_source);
    id_list_add(&sums->frames, callers->frames, callers->count);
}

static uint32_t hash_key(struct sample_key key) {
    uint64_t sum =
        (key.callers + key.pid_and_tid * HASH_MULTIPLIER) * HASH_MULTIPLIER + key.leaf_and_source;
    return high_half((sum ^ sum >> 32) * HASH_MULTIPLIER);
}

uint32_t sample_sums_prefetch_slot(const struct sample_sums *sums, uint32_t leaf,
                                   const struct known_frames *callers) {
    uint32_t source = (uint32_t)sums->last_key.leaf_and_source;
    uint32_t hash = hash_key(
        (struct sample_key){callers->id, join_halves(leaf, source), sums->last_key.pid_and_tid});
    index_prefetch(&sums->index, hash);
    return hash;
}

void sample_sums_prefetch_sum(const struct sample_sums *sums, uint32_t hash) {
    if (!sums->list.count)
        return;
    const struct sample_sum *sum = &sums->list.items[index_guess(&sums->index, hash)];
    prefetch(&sum->key);
    prefetch(&sum->periods);
}

bool sample_sums_add(struct sample_sums *sums, struct heading_model *model, const char *line,
                     uint32_t leaf, const struct known_frames *callers) {
    uint64_t period = heading_model_period(model, line);
    /* If a huge period takes the total past its limit, the error must name that line. */
    if (period > UINT32_MAX)
        return false;
    if (model->source == NO_ID)
        model->source = intern_source(sums, model->heading);
    int32_t pid = sums->detail.pids ? heading_model_pid(model, line) : 0;
    int32_t tid = sums->detail.tids ? heading_model_tid(model, line) : 0;
    struct sample_key key = {callers->id, join_halves(leaf, model->source),
                             join_halves((uint32_t)pid, (uint32_t)tid)};
    sums->last_key = key;
    uint32_t hash = hash_key(key), id;
    for (size_t step = 0; (id = index_next(&sums->index, hash, &step)) != NO_ID;) {
        struct sample_sum *sum = &sums->list.items[id];
        if (sum->key.callers == key.callers && sum->key.leaf_and_source == key.leaf_and_source &&
            sum->key.pid_and_tid == key.pid_and_tid) {
            if (sum->count == UINT32_MAX)
                return false;
            sum->count++;
            sum->periods += heading_weight(model->heading.fields, period);
            return true;
        }
    }
    start_sum(sums, key, hash, callers);
    return false;
}

struct heading sample_sums_heading(const struct sample_sums *sums, const struct sample_sum *sum) {
    struct heading heading = sums->headings.items[(uint32_t)sum->key.leaf_and_source];
    heading.task.pid = (int32_t)high_half(sum->key.pid_and_tid);
    heading.task.tid = (int32_t)sum->key.pid_and_tid;
    return heading;
}
