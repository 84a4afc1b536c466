#include "collapse/load/history.h"

#include <stdlib.h>

/* Adding pieces to the older ones takes a pass over those, so it is done for many at once. */
enum { PIECES_TO_JOIN = 32 };

struct dated_profile {
    struct profile profile;
    double time;
};

void history_deinit(struct history *history) {
    profile_deinit(&history->older);
    for (size_t i = 0; i < history->pieces.count; i++)
        profile_deinit(&history->pieces.items[i].profile);
    free(history->pieces.items);
}

/* IDS has the frames of TO, by those of FROM. */
static struct error *add_stack(struct profile *to, const struct profile *from, uint32_t position,
                               const uint32_t *ids, uint32_t *frames) {
    const struct stack_delta *stack = &from->stacks.items[position];
    for (uint32_t at = stack->shared; at < stack->depth; at++)
        frames[at] = ids[stack->own[at - stack->shared]];
    struct stack rest = {.frames = frames + 1, .depth = stack->depth - 1};
    for (uint32_t column = 0; column < from->columns.count; column++) {
        struct run run = {.column = column,
                          .value = from->columns.items[column].values.items[position]};
        if (!column || run.value.weight || run.value.samples)
            TRY(profile_add(to, frames[0], rest, &run));
    }
    return NULL;
}

/* FROM is merged, and TO is not. */
static struct error *add_profile(struct profile *to, const struct profile *from) {
    TRY(profile_need_columns(to, from->columns.count));
    for (size_t i = 0; i < from->columns.count; i++) {
        TRY(measure_add(&to->columns.items[i].measure, profile_measure(from, i)));
        to->columns.items[i].input_position = from->columns.items[i].input_position;
    }
    uint32_t *ids = xcalloc(frame_count(&from->frames), sizeof *ids);
    for (uint32_t id = 0; id < frame_count(&from->frames); id++)
        ids[id] = frame_table_intern(&to->frames, names_get(&from->frames.keys, id));
    struct stack room = stack_create();
    struct error *error = NULL;
    for (uint32_t i = 0; !error && i < from->stacks.count; i++)
        error = add_stack(to, from, i, ids, room.frames);
    stack_destroy(&room);
    free(ids);
    return error;
}

/* Sums the pieces from FIRST to END. The first of all come with the older ones. */
static struct error *join(const struct history *history, bool has_older, size_t first, size_t end,
                          struct profile *sum) {
    sum->order = history->order;
    sum->workers = 1;
    TRY(profile_need_columns(sum, 1));
    if (has_older)
        TRY(add_profile(sum, &history->older));
    for (size_t i = first; i < end; i++)
        TRY(add_profile(sum, &history->pieces.items[i].profile));
    profile_merge(sum);
    return NULL;
}

size_t history_count_recent(const struct history *history, double now) {
    size_t count = 0;
    for (size_t i = 0; i < history->pieces.count; i++)
        count += now - history->pieces.items[i].time < history->recent;
    return count;
}

struct error *history_add(struct history *history, struct profile *piece, double now) {
    *VECTOR_PUSH(history->pieces) = (struct dated_profile){.profile = *piece, .time = now};
    *piece = (struct profile){0};
    struct dated_profile *pieces = history->pieces.items;
    size_t recent = history_count_recent(history, now), old = history->pieces.count - recent;
    if (old < PIECES_TO_JOIN)
        return NULL;
    struct profile sum = {0};
    struct error *error = join(history, true, 0, old, &sum);
    if (error) {
        profile_deinit(&sum);
        return error;
    }
    profile_deinit(&history->older);
    history->older = sum;
    for (size_t i = 0; i < old; i++)
        profile_deinit(&pieces[i].profile);
    memmove(pieces, pieces + old, recent * sizeof *pieces);
    history->pieces.count = recent;
    return NULL;
}

struct error *history_sum(const struct history *history, bool only_recent, double now,
                          struct profile *sum) {
    size_t end = history->pieces.count;
    return join(history, !only_recent, only_recent ? end - history_count_recent(history, now) : 0,
                end, sum);
}
