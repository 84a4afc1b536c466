/* After the mark and the sizes come the header line, the names, the stacks, and then any runs. */
#include "lib/folded/packed.h"

#include <stdlib.h>

#define MARK SPAN("\0flamekit packed 2\n")

enum { BLOCK_SIZE = 256 << 10 };

struct sizes {
    uint64_t header;
    uint64_t names;
    uint64_t stacks;
    uint64_t runs;
    uint64_t has_times;
    uint64_t has_real_threads;
    uint64_t may_end_early;
    weight_t shortfall;
};

static void add(struct output *output, const void *data, size_t size) {
    buffer_add(&output->buffer, (struct span){data, size});
    if (output->buffer.size >= BLOCK_SIZE)
        output_flush(output);
}

static void add_stack(struct output *output, const struct stack *stack) {
    add(output, &stack->weights[AFTER], sizeof(weight_t));
    add(output, &stack->depth, sizeof stack->depth);
    add(output, stack->frames, stack->depth * sizeof *stack->frames);
}

static void add_run(struct output *output, const struct run *run) {
    add(output, &run->weights[AFTER], sizeof(weight_t));
    add(output, &run->time, sizeof run->time);
    add(output, (uint32_t[]){run->stack, run->thread}, 2 * sizeof(uint32_t));
}

struct error *packed_write(struct profile *profile, const struct header *header,
                           struct output *output) {
    struct buffer line = {0};
    header_format(header, &line);
    if (profile->keep_order)
        profile_order_runs(profile);
    struct sizes sizes = {.header = line.size - 1,
                          .names = names_count(&profile->names),
                          .stacks = profile->stacks.count,
                          .runs = profile->runs.count,
                          .may_end_early = header->may_end_early,
                          .shortfall = header->shortfall,
                          .has_real_threads = profile->has_real_threads,
                          .has_times = profile->keep_time};
    add(output, MARK.data, MARK.size);
    add(output, &sizes, sizeof sizes);
    add(output, line.data, sizes.header);
    buffer_deinit(&line);
    for (uint32_t id = 0; id < sizes.names; id++) {
        struct span name = names_get(&profile->names, id);
        add(output, &name.size, sizeof name.size);
        add(output, name.data, name.size);
    }
    for (size_t i = 0; i < sizes.stacks; i++)
        add_stack(output, &profile->stacks.items[i]);
    for (size_t i = 0; i < sizes.runs; i++)
        add_run(output, &profile->runs.items[i]);
    return NULL;
}

bool packed_recognise(struct input *input) {
    return span_equal(input_peek(input, MARK.size), MARK);
}

struct unpacker {
    struct folded_reader *reader;
    struct input *input;
    struct span block; /* What is left of the bytes that were last peeked at. */
    size_t block_size;
    bool is_cut; /* The child failed. */

    struct arena text;
    VECTOR(struct span) names;
    id_list name_ids;  /* In the profile, or NO_ID while no stack has had the name. */
    id_list stack_ids; /* In the profile. */
    id_list frames;
};

/* The bytes last until the next call. They are none if the input is cut. */
static struct span take_bytes(struct unpacker *unpacker, size_t size) {
    if (unpacker->block.size < size) {
        input_skip(unpacker->input, unpacker->block_size - unpacker->block.size);
        unpacker->block = input_peek(unpacker->input, MAX(size, BLOCK_SIZE));
        unpacker->block_size = unpacker->block.size;
        unpacker->is_cut |= unpacker->block.size < size;
    }
    struct span bytes = span_head(unpacker->block, unpacker->is_cut ? 0 : size);
    unpacker->block = span_skip(unpacker->block, bytes.size);
    return bytes;
}

static void take(struct unpacker *unpacker, void *to, size_t size) {
    struct span bytes = take_bytes(unpacker, size);
    memcpy(to, bytes.data, bytes.size);
}

static void read_name(struct unpacker *unpacker) {
    size_t size = 0;
    take(unpacker, &size, sizeof size);
    struct span name = take_bytes(unpacker, size);
    *VECTOR_PUSH(unpacker->names) =
        (struct span){arena_copy(&unpacker->text, name.data, name.size), name.size};
    *VECTOR_PUSH(unpacker->name_ids) = NO_ID;
}

static struct error *read_stack(struct unpacker *unpacker, bool has_runs) {
    struct profile *profile = unpacker->reader->profile;
    struct stack stack = {0};
    take(unpacker, &stack.weights[unpacker->reader->column], sizeof(weight_t));
    take(unpacker, &stack.depth, sizeof stack.depth);
    stack.frames = VECTOR_RESERVE(unpacker->frames, stack.depth);
    take(unpacker, stack.frames, stack.depth * sizeof *stack.frames);
    if (unpacker->is_cut)
        return NULL;
    for (uint32_t at = 0; at < stack.depth; at++) {
        uint32_t *id = &unpacker->name_ids.items[stack.frames[at]];
        if (*id == NO_ID)
            *id = names_intern(&profile->names, unpacker->names.items[stack.frames[at]]);
        stack.frames[at] = *id;
    }
    return has_runs ? profile_merge_stack(profile, &stack, (struct placing){0},
                                          VECTOR_PUSH(unpacker->stack_ids))
                    : profile_add(profile, &stack, 0);
}

static void read_run(struct unpacker *unpacker, uint32_t first_thread) {
    struct profile *profile = unpacker->reader->profile;
    struct run run = {0};
    take(unpacker, &run.weights[unpacker->reader->column], sizeof(weight_t));
    take(unpacker, &run.time, sizeof run.time);
    take(unpacker, &run.stack, sizeof run.stack);
    take(unpacker, &run.thread, sizeof run.thread);
    if (unpacker->is_cut || run.stack >= unpacker->stack_ids.count || !profile->keep_order)
        return;
    run.stack = unpacker->stack_ids.items[run.stack];
    run.thread += first_thread;
    if (profile->keep_time)
        profile->threads = MAX(profile->threads, run.thread + 1);
    profile_add_run(profile, run);
}

static struct error *read_all(struct unpacker *unpacker) {
    struct folded_reader *reader = unpacker->reader;
    struct sizes sizes = {0};
    take_bytes(unpacker, MARK.size);
    take(unpacker, &sizes, sizeof sizes);
    TRY(header_add_line(reader->header, take_bytes(unpacker, sizes.header)));
    reader->header->may_end_early |= sizes.may_end_early != 0;
    reader->header->shortfall += sizes.shortfall;
    if (sizes.stacks)
        TRY(folded_check_time(reader, sizes.has_times));
    reader->profile->has_real_threads = sizes.has_real_threads;
    /* Thread 0 is left to the lines of any folded text. */
    uint32_t first_thread = reader->profile->keep_time ? MAX(reader->profile->threads, 1) : 0;
    for (size_t i = 0; i < sizes.names && !unpacker->is_cut; i++)
        read_name(unpacker);
    for (size_t i = 0; i < sizes.stacks && !unpacker->is_cut; i++)
        TRY(read_stack(unpacker, sizes.runs));
    for (size_t i = 0; i < sizes.runs && !unpacker->is_cut; i++)
        read_run(unpacker, first_thread);
    return unpacker->is_cut ? error_create("stackfold stopped before it had folded it") : NULL;
}

struct error *packed_read(struct folded_reader *reader, struct input *input) {
    struct unpacker unpacker = {.reader = reader, .input = input, .block = SPAN("")};
    struct error *error = read_all(&unpacker);
    arena_deinit(&unpacker.text);
    free(unpacker.names.items);
    free(unpacker.name_ids.items);
    free(unpacker.stack_ids.items);
    free(unpacker.frames.items);
    return error;
}
