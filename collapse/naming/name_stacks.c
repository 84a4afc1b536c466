#include "collapse/naming/name_stacks.h"

#include <stdlib.h>

#include "lib/frames/spelling.h"
#include "lib/threads/pipeline.h"

enum { BLOCKS_A_PIECE = 16 };

struct job {
    struct location_names names;
    struct profile *profile;
    pthread_mutex_t lock; /* For the log, the pass's frames and problems, and the member below. */
    bool is_too_deep;
};

/* A problem with the symbols of the last stack, and the outermost location that has it. */
struct open_problem {
    uint32_t problem;
    uint32_t depth;
};

/* One thread's work on some blocks. It holds what the next stack may share with the last. */
struct piece {
    struct job *job;
    id_list frames;
    uint32_t shared; /* How many of them are those of the stack before. */
    id_list counts;  /* By depth in the log: how many frames the locations before it have. */
    VECTOR(struct open_problem) open; /* The outermost first. */
    struct stack_cut cut;
    weight_t *problem_weights;
    struct open_block named;
    uint32_t deepest;
    uint32_t unknown; /* The frame for a stack that is left with none, or NO_ID until one is. */
};

/*
 * Replaces the frames after the shared locations, and returns the marks of the others. Stacks often
 * part at two calls in one function, and then share more frames than locations.
 */
static uint32_t name_own(struct piece *piece, const struct stack_delta *stack) {
    const struct location_names *names = &piece->job->names;
    uint32_t *counts = VECTOR_RESERVE(piece->counts, stack->depth + 1) + stack->shared;
    uint32_t own = stack->depth - stack->shared, count = counts[0], marks = 0;
    uint32_t shared = count, last_depth = (uint32_t)piece->frames.count;
    uint32_t *to = VECTOR_RESERVE(piece->frames, count + own);
    for (uint32_t at = 0; at < own; counts[++at] = count) {
        uint32_t entry = names->quick[(int32_t)stack->own[at]];
        marks |= entry;
        if (!(entry & NOT_ONE_NAME)) {
            shared += (shared == count) & (count < last_depth && to[count] == entry >> MARK_BITS);
            to[count++] = entry >> MARK_BITS;
            continue;
        }
        piece->frames.count = count;
        location_names_add(names, stack->own[at], &piece->frames);
        count = (uint32_t)piece->frames.count;
        to = VECTOR_RESERVE(piece->frames, count + own - at);
    }
    piece->frames.count = count;
    piece->shared = shared;
    return marks;
}

static void open_problems(struct piece *piece, const struct stack_delta *stack) {
    const struct symbol_problems *problems = piece->job->names.pass->problems;
    /* Where the input has just one problem, the search can stop as soon as that is open. */
    for (uint32_t at = stack->shared;
         at < stack->depth && !(piece->open.count && problems->has_only_one); at++) {
        uint32_t problem = symbol_problems_at(problems, stack->own[at - stack->shared]);
        for (size_t i = 0; problem != NO_ID && i < piece->open.count; i++)
            problem = piece->open.items[i].problem == problem ? NO_ID : problem;
        if (problem != NO_ID)
            *VECTOR_PUSH(piece->open) = (struct open_problem){.problem = problem, .depth = at};
    }
}

static void weigh_problems(struct piece *piece, uint32_t id) {
    const struct naming_pass *pass = piece->job->names.pass;
    for (size_t at = pass->first_column; at < pass->end_column; at++) {
        const struct column *column = &piece->job->profile->columns.items[at];
        for (size_t i = 0; i < piece->open.count && id < column->values.count; i++)
            piece->problem_weights[piece->open.items[i].problem] += column->values.items[id].weight;
    }
}

static uint32_t *unknown_frame(struct piece *piece) {
    if (piece->unknown == NO_ID) {
        pthread_mutex_lock(&piece->job->lock);
        piece->unknown = frame_table_intern(piece->job->names.pass->frames, UNKNOWN_FRAME);
        pthread_mutex_unlock(&piece->job->lock);
    }
    return &piece->unknown;
}

static void name_stack(struct piece *piece, struct stack_delta *stack) {
    if (piece->job->names.endings)
        location_names_cut(&piece->job->names, stack, &piece->cut);
    while (piece->open.count && VECTOR_LAST(piece->open).depth >= stack->shared)
        piece->open.count--;
    if (name_own(piece, stack) & HAS_PROBLEM)
        open_problems(piece, stack);
    if (piece->open.count)
        weigh_problems(piece, stack->id);

    struct stack named = {
        .frames = piece->frames.items,
        .depth = (uint32_t)piece->frames.count,
        .shared = piece->shared,
        .id = stack->id,
    };
    if (!named.depth)
        named = (struct stack){.frames = unknown_frame(piece), .depth = 1, .id = stack->id};
    piece->deepest = MAX(piece->deepest, named.depth);
    open_block_add(&piece->named, &named);
}

static void name_blocks(void *context, size_t first, size_t end) {
    struct job *job = context;
    struct symbol_problems *problems = job->names.pass->problems;
    struct stack_log *log = &job->profile->log;
    size_t problem_count = symbol_problems_count(problems);
    struct piece piece = {
        .job = job, .unknown = NO_ID, .problem_weights = xcalloc(problem_count, sizeof(weight_t))};
    *VECTOR_PUSH(piece.counts) = 0;
    for (size_t i = first; i < end; i++) {
        struct log_block block = log->blocks.items[i];
        for (struct stack_delta stack; log_block_next(&block, &stack);)
            name_stack(&piece, &stack);
        stack_log_replace(log, &log->blocks.items[i], &piece.named, &job->lock);
    }
    pthread_mutex_lock(&job->lock);
    for (size_t i = 0; i < problem_count; i++)
        problems->weights[i] += piece.problem_weights[i];
    job->is_too_deep |= piece.deepest > MAX_FRAMES;
    pthread_mutex_unlock(&job->lock);
    free(piece.frames.items);
    free(piece.counts.items);
    free(piece.open.items);
    free(piece.problem_weights);
    free(piece.named.words.items);
}

struct error *name_stacks(const struct naming_pass *pass, struct profile *profile) {
    struct job job = {.profile = profile,

                      .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t at = pass->first_column; at < pass->end_column; at++)
        pass->problems->total += profile_total(profile, at);
    location_names_init(&job.names, pass);
    stack_log_flush(&profile->log);
    pipeline_for(profile->log.blocks.count, BLOCKS_A_PIECE, name_blocks, &job, pass->workers);
    location_names_deinit(&job.names);
    return job.is_too_deep ? profile_depth_error() : NULL;
}
