#include "collapse/readers/perf_data/decoder.h"

#include <stdlib.h>

/* How many records are fetched ahead, and how much of each; see node.data in `make bench`. */
enum { RECORDS_AHEAD = 2, BYTES_AHEAD = 512, LARGE_RECORD = 2048, LARGE_BYTES_AHEAD = 1536 };

void decoded_batch_deinit(struct decoded_batch *batch) {
    free(batch->samples.items);
    free(batch->own_frames.items);
    free(batch->outlines.items);
    free(batch->stack_pointers.items);
}

void decoder_init(struct decoder *decoder, struct unwind_rules *rules,
                  struct skipped_callers *callers, bool keeps_stack_pointers) {
    *decoder = (struct decoder){.callers.callers = callers};
    stack_builder_init(&decoder->builder, rules, keeps_stack_pointers);
}

void decoder_deinit(struct decoder *decoder) {
    stack_builder_deinit(&decoder->builder);
    caller_cache_deinit(&decoder->callers);
    outliner_deinit(&decoder->outliner);
    free(decoder->queries.items);
    free(decoder->outline_depths.items);
}

static struct sample_spaces spaces_of(const struct sample_batch *batch,
                                      const struct batch_entry *entry) {
    return (struct sample_spaces){.process = &batch->spaces.items[entry->process],
                                  .kernel = &batch->spaces.items[entry->kernel]};
}

/* Records are mostly in no cache. The last word of one with a stack says how much of it is real. */
static void look_ahead(const struct sample_batch *batch, size_t at) {
    if (at + RECORDS_AHEAD >= batch->entries.count)
        return;
    struct span body = batch->entries.items[at + RECORDS_AHEAD].timed->record.body.rest;
    size_t wanted = body.size > LARGE_RECORD ? LARGE_BYTES_AHEAD : BYTES_AHEAD;
    for (size_t offset = 0; offset < wanted; offset += 64)
        prefetch(body.data + MIN(offset, body.size));
    prefetch(span_end(body) - sizeof(uint64_t));
}

static bool decode_sample(struct decoder *decoder, const struct sample_batch *batch,
                          const struct batch_entry *entry, struct decoded_sample *decoded) {
    struct raw_sample raw;
    if (!raw_sample_parse(&raw, entry->timed->stamp.attr, entry->timed->record))
        return false;
    stacks_add_sample(&decoder->builder, &raw, spaces_of(batch, entry), &decoder->out.own_frames,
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
    size_t start = decoder->out.own_frames.count;
    stacks_add_chain(&decoder->builder, spaces_of(batch, entry),
                     cursor_array(&body, cursor_u64(&body), sizeof(uint64_t)),
                     &decoder->out.own_frames, &decoded->facts.root);
    decoded->facts.chain_depth =
        (uint16_t)(decoder->out.own_frames.count - start + decoded->facts.root.depth);
    if (decoder->builder.user_leaf_at != SIZE_MAX)
        decoded->facts.unchecked_leaf = (uint32_t)decoder->builder.user_leaf_at;
    return !body.failed;
}

/* DECODED is all zeros. Returns false, and adds no frame, if the entry's record is damaged. */
static bool decode_entry(struct decoder *decoder, const struct sample_batch *batch,
                         const struct batch_entry *entry, struct decoded_sample *decoded) {
    const struct stamp *stamp = &entry->timed->stamp;
    bool has_ids = stamp->attr->sample_type & PERF_SAMPLE_TID;
    decoded->attr = entry->event;
    decoded->change = entry->change;
    decoded->payload = SPAN("");
    decoded->facts.unchecked_leaf = NO_ID;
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

    /* Each stack has room for one more frame. */
    *VECTOR_PUSH(decoder->out.own_frames) = 0;
    decoded->first_own = (uint32_t)decoder->out.own_frames.count;
    stack_builder_start_stack(&decoder->builder, entry->tid);
    uint32_t type = entry->timed->record.type;
    bool valid = type == PERF_RECORD_SAMPLE ? decode_sample(decoder, batch, entry, decoded)
                 : type == RECORD_CALLCHAIN_DEFERRED
                     ? decode_deferred_chain(decoder, batch, entry, decoded)
                     : true;
    sample->depth =
        (uint32_t)decoder->out.own_frames.count - decoded->first_own + decoded->facts.root.depth;
    return valid;
}

/* Its two frames are given as positions, as their locations are not known yet. */
static void ask_for_caller(struct decoder *decoder, const struct mapped_file *files,
                           uint32_t leaf) {
    if (leaf != NO_ID && files && decoder->callers.callers)
        *VECTOR_PUSH(decoder->queries) = (struct caller_query){
            .files = files,
            .sample = (uint32_t)decoder->out.samples.count,
            .leaf = leaf,
            .above = leaf + 1 < decoder->out.own_frames.count ? leaf + 1 : NO_ID};
}

static void restore_callers(struct decoder *decoder) {
    struct shared_locations *shared = decoder->builder.cache.shared;
    uint32_t *frames = decoder->out.own_frames.items;
    for (size_t i = 0; i < decoder->queries.count; i++) {
        struct caller_query *query = &decoder->queries.items[i];
        query->leaf = frames[query->leaf];
        query->above = query->above == NO_ID ? NO_ID : frames[query->above];
    }
    bool is_outline = shared->locations->only_modules;
    if (is_outline) {
        outliner_update(&decoder->outliner, shared);
        caller_cache_keep_for_outlines(&decoder->callers, &decoder->queries,
                                       decoder->outliner.modules.items);
    }
    caller_cache_answer(&decoder->callers, &decoder->queries);
    for (size_t i = 0; i < decoder->queries.count; i++) {
        uint32_t caller = decoder->queries.items[i].caller;
        struct decoded_sample *decoded =
            &decoder->out.samples.items[decoder->queries.items[i].sample];
        if (caller == CALLER_UNKNOWN) {
            decoded->facts.lacks_caller = !is_outline;
            continue;
        }
        decoded->sample.depth++;
        for (uint32_t at = --decoded->first_own; at < decoded->facts.unchecked_leaf; at++)
            frames[at] = frames[at + 1];
        frames[decoded->facts.unchecked_leaf] = caller;
    }
    decoder->queries.count = 0;
}

/* ROOM is enough for all stacks. */
static void make_outlines(struct decoder *decoder, size_t room) {
    struct outline last[STACK_LANES];
    uint32_t *frames = VECTOR_RESERVE(decoder->out.outlines, room);
    uint32_t *depths = VECTOR_RESERVE(decoder->outline_depths, room);
    outliner_update(&decoder->outliner, decoder->builder.cache.shared);
    for (size_t i = 0; i < decoder->out.samples.count; i++) {
        struct decoded_sample *decoded = &decoder->out.samples.items[i];
        struct shared_root root = decoded->facts.root;
        struct outline outline = {frames, depths, decoded->sample.depth};
        decoded_batch_put_own(&decoder->out, decoded, frames);
        outliner_reduce(&decoder->outliner, &outline, &last[root.lane], root.depth);
        last[root.lane] = outline;
        decoded->sample.stack = frames;
        decoded->sample.depth = outline.count;
        frames += outline.count;
        depths += outline.count;
    }
}

/* DEPTHS is the sum over all samples. */
static void finish_stacks(struct decoder *decoder, size_t depths) {
    struct address_cache *cache = &decoder->builder.cache;
    address_cache_look_up_queue(cache, decoder->out.own_frames.items);
    restore_callers(decoder);
    if (cache->shared->locations->only_modules)
        make_outlines(decoder, depths + decoder->out.samples.count);
}

/* --addrs prints them, and --stitch compares them. */
static bool needs_addresses(const struct decoder *decoder) {
    return decoder->builder.cache.shared->locations->frames.detail.addresses ||
           decoder->builder.unwinder.keeps_stack_pointers;
}

void decoder_decode(struct decoder *decoder, const struct sample_batch *batch,
                    struct decoded_batch *result) {
    decoder->out = *result;
    decoder->out.samples.count = decoder->out.own_frames.count = 0;
    decoder->out.damage = (struct damage){0};
    struct decoded_sample *samples = VECTOR_RESERVE(decoder->out.samples, batch->entries.count);
    memset(samples, 0, batch->entries.count * sizeof *samples);
    size_t depths = 0;
    stack_builder_start_batch(&decoder->builder, batch->architecture);
    decoder->builder.cache.merges_jit_code = batch->has_jit_maps && !needs_addresses(decoder);
    for (size_t i = 0; i < batch->entries.count; i++) {
        const struct batch_entry *entry = &batch->entries.items[i];
        struct decoded_sample *decoded = &samples[decoder->out.samples.count];
        look_ahead(batch, i);
        if (decode_entry(decoder, batch, entry, decoded)) {
            depths += decoded->sample.depth;
            ask_for_caller(decoder, batch->spaces.items[entry->process].files,
                           decoded->facts.unchecked_leaf);
            decoder->out.samples.count++;
        } else {
            damage_add(&decoder->out.damage, entry->timed->offset, RECORD_TOO_SHORT);
            memset(decoded, 0, sizeof *decoded);
        }
    }
    finish_stacks(decoder, depths);
    *result = decoder->out;
    result->stack_pointers = decoder->builder.unwinder.stack_pointers;
    decoder->builder.unwinder.stack_pointers = decoder->out.stack_pointers;
}
