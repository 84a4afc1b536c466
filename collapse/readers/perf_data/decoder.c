#include "collapse/readers/perf_data/decoder.h"

#include <stdlib.h>

void decoder_init(struct decoder *decoder, struct unwind_rules *rules, bool keeps_stack_pointers) {
    *decoder = (struct decoder){0};
    stack_builder_init(&decoder->builder, rules, keeps_stack_pointers);
}

void decoder_deinit(struct decoder *decoder) {
    stack_builder_deinit(&decoder->builder);
    outliner_deinit(&decoder->outliner);
    free(decoder->samples.items);
    free(decoder->frames.items);
}

static struct sample_spaces spaces_of(const struct sample_batch *batch,
                                      const struct batch_entry *entry) {
    return (struct sample_spaces){.process = &batch->spaces.items[entry->process],
                                  .kernel = &batch->spaces.items[entry->kernel]};
}

/* Fetches ahead for the next entries, which are most likely samples with the same layout as RAW. */
static void look_ahead(struct decoder *decoder, const struct sample_batch *batch,
                       const struct batch_entry *entry, const struct raw_sample *raw) {
    size_t following = batch->entries.count - 1 - (size_t)(entry - batch->entries.items);
    struct span far = following >= 3 ? entry[3].timed->record.body.rest : SPAN("");
    for (size_t at = 0; at < MIN(far.size, 512); at += 64)
        __builtin_prefetch(far.data + at);
    if (!following || !raw->chain.size)
        return;
    struct cursor body = entry[1].timed->record.body;
    cursor_bytes(&body, (uint64_t)(raw->chain.data - entry->timed->record.body.rest.data));
    stacks_prefetch(&decoder->builder, spaces_of(batch, entry + 1).process, body.rest);
}

static bool decode_sample(struct decoder *decoder, const struct sample_batch *batch,
                          const struct batch_entry *entry, struct decoded_sample *decoded) {
    struct raw_sample raw;
    if (!raw_sample_parse(&raw, entry->timed->stamp.attr, entry->timed->record))
        return false;
    look_ahead(decoder, batch, entry, &raw);
    stacks_add_sample(&decoder->builder, &raw, spaces_of(batch, entry), &decoder->frames,
                      &decoded->facts);
    decoded->payload = entry->event->format ? raw.payload : SPAN("");
    decoded->sample.weight = weight_of(entry->period ? entry->period : MAX(raw.period, 1));
    decoded->sample.cpu = (int32_t)raw.cpu;
    decoded->sample.has_cpu = raw.stamp.attr->sample_type & PERF_SAMPLE_CPU;
    return true;
}

static bool decode_deferred_chain(struct decoder *decoder, const struct sample_batch *batch,
                                  const struct batch_entry *entry, struct decoded_sample *decoded) {
    struct cursor body = entry->timed->record.body;
    decoded->is_deferred_chain = true;
    decoded->facts.cookie = cursor_u64(&body);
    stacks_add_chain(&decoder->builder, spaces_of(batch, entry),
                     cursor_array(&body, cursor_u64(&body), sizeof(uint64_t)), &decoder->frames);
    return !body.failed;
}

/* Returns false if the entry's record is damaged. */
static bool decode_entry(struct decoder *decoder, const struct sample_batch *batch,
                         const struct batch_entry *entry, struct decoded_sample *decoded) {
    const struct stamp *stamp = &entry->timed->stamp;
    bool has_ids = stamp->attr->sample_type & PERF_SAMPLE_TID;
    memset(decoded, 0, sizeof *decoded);
    decoded->attr = entry->event;
    decoded->change = entry->change;
    decoded->payload = SPAN("");
    struct sample *sample = &decoded->sample;
    sample->count = 1;
    sample->time = stamp->time;
    sample->has_time = stamp->attr->sample_type & PERF_SAMPLE_TIME;
    sample->task = (struct task){.comm = entry->comm,
                                 .pid = entry->pid,
                                 .tid = entry->tid,
                                 .has_pid = has_ids,
                                 .has_tid = has_ids};
    sample->has_task = true;

    size_t start = decoder->frames.count;
    uint32_t type = entry->timed->record.type;
    bool valid = type == PERF_RECORD_SAMPLE ? decode_sample(decoder, batch, entry, decoded)
                 : type == RECORD_CALLCHAIN_DEFERRED
                     ? decode_deferred_chain(decoder, batch, entry, decoded)
                     : true;
    sample->depth = (uint32_t)(decoder->frames.count - start);
    if (!valid)
        decoder->frames.count = start;
    return valid;
}

/* FRAMES is the sample's stack as it was built: leaf first. */
static void finish_stack(struct decoder *decoder, struct decoded_sample *decoded,
                         uint32_t *frames) {
    struct address_cache *cache = &decoder->builder.cache;
    uint32_t depth = decoded->sample.depth;
    if (decoded->facts.unchecked_leaf != NO_ID)
        decoded->facts.unchecked_leaf =
            address_cache_location(cache, decoded->facts.unchecked_leaf);
    frames_reverse(frames, depth);
    if (decoder->outliner.modules.count)
        depth = decoded->sample.depth = outliner_reduce(&decoder->outliner, frames, depth);
    decoded->sample.stack = frames;
    decoded->sample.hash = frames_hash(frames, depth);
}

void decoder_decode(struct decoder *decoder, const struct sample_batch *batch) {
    decoder->samples.count = decoder->frames.count = 0;
    decoder->damage = (struct damage){0};
    VECTOR_RESERVE(decoder->samples, batch->entries.count);
    VECTOR_RESERVE(decoder->frames, 0);
    stack_builder_start_batch(&decoder->builder, batch->architecture);
    for (size_t i = 0; i < batch->entries.count; i++) {
        const struct batch_entry *entry = &batch->entries.items[i];
        if (decode_entry(decoder, batch, entry, &decoder->samples.items[decoder->samples.count]))
            decoder->samples.count++;
        else
            damage_add(&decoder->damage, entry->timed->offset, RECORD_TOO_SHORT);
    }
    /* The frames have stopped moving now. */
    uint32_t *frames = decoder->frames.items;
    address_cache_replace_ids(&decoder->builder.cache, frames, decoder->frames.count);
    if (decoder->builder.cache.shared->locations->only_modules)
        outliner_update(&decoder->outliner, decoder->builder.cache.shared);
    for (size_t i = 0; i < decoder->samples.count; i++) {
        uint32_t depth = decoder->samples.items[i].sample.depth;
        finish_stack(decoder, &decoder->samples.items[i], frames);
        frames += depth;
    }
}
