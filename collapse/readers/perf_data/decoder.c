#include "collapse/readers/perf_data/decoder.h"

#include <stdlib.h>

/* The samples of one thread that wait for their user frames, which the kernel sends later. */
struct deferred {
    uint64_t cookie;
    struct decoded_batch waiting;
};

void decoded_batch_deinit(struct decoded_batch *batch) {
    free(batch->samples.items);
    free(batch->frames.items);
    buffer_deinit(&batch->payloads);
}

void decoder_init(struct decoder *decoder, const struct trace_options *options,
                  struct recording *recording, struct locations *locations) {
    *decoder = (struct decoder){.options = options,
                                .recording = recording,
                                .builder = {.machine = &decoder->machine, .recording = recording}};
    machine_init(&decoder->machine, locations);
}

void decoder_deinit(struct decoder *decoder) {
    for (size_t i = 0; i < decoder->deferred.count; i++)
        decoded_batch_deinit(&decoder->deferred.items[i].waiting);
    free(decoder->deferred.items);
    free(decoder->counters.items);
    id_map_deinit(&decoder->deferring_tids);
    id_map_deinit(&decoder->counter_keys);
    stack_builder_deinit(&decoder->builder);
    machine_deinit(&decoder->machine);
}

/* Moves the waiting samples to the batch, and gives each the user frames of CHAIN. */
static void release(struct decoder *decoder, struct deferred *deferred, int32_t pid,
                    struct span chain, struct decoded_batch *batch) {
    struct decoded_batch *waiting = &deferred->waiting;
    const uint32_t *frames = waiting->frames.items;
    for (size_t i = 0; i < waiting->samples.count; i++) {
        struct decoded_sample decoded = waiting->samples.items[i];
        size_t before = batch->frames.count;
        id_list_add(&batch->frames, frames, decoded.sample.depth);
        if (decoded.change == TASK_SAMPLED)
            stacks_add_chain(&decoder->builder, pid, chain, &batch->frames);
        frames += decoded.sample.depth;
        decoded.sample.depth = (uint32_t)(batch->frames.count - before);
        *VECTOR_PUSH(batch->samples) = decoded;
    }
    buffer_add(&batch->payloads, buffer_span(&waiting->payloads));
    waiting->samples.count = waiting->frames.count = waiting->payloads.size = 0;
}

static struct deferred *deferred_of(struct decoder *decoder, int32_t tid) {
    return ID_MAP_ITEM(&decoder->deferring_tids, decoder->deferred, (uint32_t)tid);
}

static void move_last(struct decoded_batch *from, struct decoded_batch *to) {
    struct decoded_sample decoded = from->samples.items[--from->samples.count];
    from->frames.count -= decoded.sample.depth;
    id_list_add(&to->frames, from->frames.items + from->frames.count, decoded.sample.depth);
    buffer_add(&to->payloads,
               span_skip(buffer_span(&from->payloads), from->payloads.size - decoded.payload_size));
    from->payloads.size -= decoded.payload_size;
    *VECTOR_PUSH(to->samples) = decoded;
}

/* Moves the batch's last sample to those that wait. */
static void defer(struct decoder *decoder, uint64_t cookie, struct decoded_batch *batch) {
    struct deferred *deferred = deferred_of(decoder, VECTOR_LAST(batch->samples).sample.task.tid);
    struct decoded_batch last = {0};
    move_last(batch, &last);
    if (deferred->cookie != cookie)
        release(decoder, deferred, -1, SPAN(""), batch);
    deferred->cookie = cookie;
    move_last(&last, &deferred->waiting);
    decoded_batch_deinit(&last);
}

static bool add_deferred_chain(struct decoder *decoder, const struct timed_record *timed,
                               struct decoded_batch *batch) {
    struct cursor body = timed->record.body;
    uint64_t cookie = cursor_u64(&body);
    struct span chain = cursor_array(&body, cursor_u64(&body), sizeof(uint64_t));
    struct deferred *deferred = deferred_of(decoder, timed->stamp.tid);
    if (deferred->cookie == cookie)
        release(decoder, deferred, timed->stamp.pid, chain, batch);
    return !body.failed;
}

/* Ends a sample whose frames stand in the batch from START on. */
static struct decoded_sample *push(struct decoder *decoder, const struct stamp *stamp, size_t start,
                                   struct decoded_batch *batch) {
    bool has_ids = stamp->attr->sample_type & PERF_SAMPLE_TID;
    struct decoded_sample *decoded = VECTOR_PUSH(batch->samples);
    *decoded = (struct decoded_sample){
        .attr = stamp->attr,
        .sample =
            {
                .count = 1,
                .depth = (uint32_t)(batch->frames.count - start),
                .time = stamp->time,
                .has_time = stamp->attr->sample_type & PERF_SAMPLE_TIME,
                .task = {.comm = machine_comm(&decoder->machine, stamp->tid),
                         .pid = stamp->pid,
                         .tid = stamp->tid,
                         .has_pid = has_ids,
                         .has_tid = has_ids},
                .has_task = true,
            },
    };
    return decoded;
}

static void emit(struct decoder *decoder, const struct raw_sample *raw, struct attr *attr,
                 uint64_t period, struct decoded_batch *batch) {
    if (!attr->sampled)
        recording_fix_name(decoder->recording, attr);
    size_t start = batch->frames.count;
    uint64_t cookie = stacks_add_sample(&decoder->builder, raw, &batch->frames);
    struct decoded_sample *decoded = push(decoder, &raw->stamp, start, batch);
    decoded->attr = attr;
    decoded->sample.weight = weight_of(MAX(period, 1));
    decoded->sample.cpu = (int32_t)raw->cpu;
    decoded->sample.has_cpu = raw->stamp.attr->sample_type & PERF_SAMPLE_CPU;
    if (attr->format && trace_is_wanted(decoder->options)) {
        decoded->payload_size = (uint32_t)raw->payload.size;
        buffer_add(&batch->payloads, raw->payload);
    }
    decoder->samples++;
    decoder->stacked += raw->chain.size || (raw->stamp.attr->sample_type & PERF_SAMPLE_CALLCHAIN);
    if (cookie)
        defer(decoder, cookie, batch);
}

/* Passes on a record that --off-cpu needs, after any sample of its thread that still waits. */
static void emit_change(struct decoder *decoder, const struct timed_record *timed,
                        struct decoded_batch *batch) {
    struct record record = timed->record;
    struct stamp stamp = timed->stamp;
    enum task_change change = record.type == PERF_RECORD_FORK ? TASK_STARTED : TASK_ENDED;
    if (record.type == PERF_RECORD_SWITCH || record.type == PERF_RECORD_SWITCH_CPU_WIDE) {
        change = !(record.misc & PERF_RECORD_MISC_SWITCH_OUT)        ? TASK_IN
                 : record.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? TASK_PREEMPTED
                                                                     : TASK_OUT;
    } else if (record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_EXIT) {
        stamp.pid = (int32_t)cursor_u32(&record.body);
        cursor_u32(&record.body);
        stamp.tid = (int32_t)cursor_u32(&record.body);
    } else {
        return;
    }
    push(decoder, &stamp, batch->frames.count, batch)->change = change;
    struct deferred *deferred = deferred_of(decoder, stamp.tid);
    if (deferred->waiting.samples.count)
        move_last(batch, &deferred->waiting);
}

/* The leader of `{a,b}:S` reads every member's counter, and each gets a sample of its change. */
static void emit_counters(struct decoder *decoder, const struct raw_sample *raw,
                          struct decoded_batch *batch) {
    bool swap = decoder->recording->swap;
    uint64_t thread = attr_flag(raw->stamp.attr, ATTR_INHERIT) ? (uint64_t)raw->stamp.tid << 40 : 0;
    for (size_t at = 0; at < raw->counters.size; at += raw->counter_size) {
        uint64_t value = load_u64(raw->counters.data + at, swap);
        uint64_t id = load_u64(raw->counters.data + at + raw->counter_id_at, swap);
        uint64_t *last = ID_MAP_ITEM(&decoder->counter_keys, decoder->counters, id ^ thread);
        uint64_t change = value >= *last ? value - *last : value;
        struct attr *attr = recording_find_attr(decoder->recording, id);
        *last = value;
        if (attr && change)
            emit(decoder, raw, attr, change, batch);
    }
}

/* Fetches ahead for the next records, which are most likely samples with the same layout as RAW. */
static void look_ahead(struct decoder *decoder, const struct timed_record *timed, size_t following,
                       const struct raw_sample *raw) {
    for (size_t at = 0; following >= 3 && at < MIN(timed[3].record.body.rest.size, 512); at += 64)
        __builtin_prefetch(timed[3].record.body.rest.data + at);
    if (!following || !raw->chain.size)
        return;
    struct cursor body = timed[1].record.body;
    cursor_bytes(&body, (uint64_t)(raw->chain.data - timed->record.body.rest.data));
    stacks_prefetch(&decoder->builder, timed[1].stamp.pid, body.rest);
}

/* FOLLOWING more records stand after this one. */
static bool add_sample(struct decoder *decoder, const struct timed_record *timed, size_t following,
                       struct decoded_batch *batch) {
    struct raw_sample raw;
    struct attr *attr = timed->stamp.attr;
    if (!attr || !raw_sample_parse(&raw, attr, timed->record))
        return false;
    look_ahead(decoder, timed, following, &raw);
    if (raw.counters.size && (attr->read_format & PERF_FORMAT_ID))
        emit_counters(decoder, &raw, batch);
    else
        emit(decoder, &raw, attr, raw.period, batch);
    return true;
}

void decoder_fill(struct decoder *decoder, const record_batch *records, bool last,
                  struct decoded_batch *batch) {
    batch->samples.count = batch->frames.count = batch->payloads.size = 0;
    for (size_t i = 0; i < records->count; i++) {
        const struct timed_record *timed = &records->items[i];
        uint32_t type = timed->record.type;
        bool valid =
            type == PERF_RECORD_SAMPLE ? add_sample(decoder, timed, records->count - 1 - i, batch)
            : type == RECORD_CALLCHAIN_DEFERRED ? add_deferred_chain(decoder, timed, batch)
                                                : machine_apply(&decoder->machine, timed->record);
        if (valid && timed->stamp.attr && trace_is_off_cpu(decoder->options))
            emit_change(decoder, timed, batch);
        if (!valid)
            damage_add(&decoder->damage, timed->offset,
                       timed->stamp.attr ? "a record is too short for its kind"
                                         : "a sample is of no known event");
    }
    for (size_t i = 0; last && i < decoder->deferred.count; i++)
        release(decoder, &decoder->deferred.items[i], -1, SPAN(""), batch);
    atomic_fetch_sub(&decoder->recording->readers, 1);
}
