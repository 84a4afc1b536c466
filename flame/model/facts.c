#include "flame/model/facts.h"

#include <stdlib.h>

#include "lib/profile/plain_frames.h"

/* A copy lets the findings be made beside the drawing, which takes less time than making them now.
 */
static void keep_stacks(struct facts *facts, struct profile *profile) {
    size_t count = profile->stacks.count;
    VECTOR_RESERVE(facts->stacks, count);
    VECTOR_RESERVE(profile->followed, count);
    for (uint32_t id = 0; id < count; id++) {
        struct stack_delta stack = profile->stacks.items[id];
        size_t size = (stack.depth - stack.shared) * sizeof *stack.own;
        stack.own = memcpy(arena_alloc(&facts->stacks.frames, size), stack.own, size);
        *VECTOR_PUSH(facts->stacks) = stack;
        *VECTOR_PUSH(profile->followed) = id;
    }
    size_t size = count * sizeof *facts->values;
    facts->values = memcpy(xmalloc(size), profile->columns.items[MAIN_COLUMN].values.items, size);
}

void facts_separate(struct facts *facts, struct graph *graph, const struct messages *messages) {
    struct profile *profile = &graph->profile;
    struct plain_frames plain;
    plain_frames_init(&plain, &profile->frames);
    /* What a heap holds is known only in the built graph, which chooses its moment. */
    bool is_heap = graph_measure(graph)->moment.kind == MOMENT_EVERY;
    bool will_change = !plain.keeps_ids || graph->options.reverse;
    facts->messages = is_heap && graph->options.reverse ? NULL : messages;
    if (facts->messages && will_change && !is_heap && profile->stacks.count)
        keep_stacks(facts, profile);
    profile_make_plain(profile, &plain);
    facts->frames = plain.table;
    facts->explains_frames = frame_count(&plain.table) && (plain.keeps_ids || facts->stacks.count);
}

void facts_explain(struct facts *facts, const struct graph *graph) {
    struct profile loaded = graph->profile;
    struct column column = loaded.columns.items[MAIN_COLUMN];
    loaded.columns.items = &column;
    loaded.columns.count = 1;
    if (facts->explains_frames)
        loaded.frames = facts->frames;
    if (facts->stacks.count) {
        loaded.stacks = facts->stacks;
        column.values.items = facts->values;
        column.values.count = facts->stacks.count;
    }
    if (facts->messages)
        explanation_init(&facts->explanation, &loaded,
                         (struct explain_options){.messages = facts->messages, .input_words = ""});
}

uint32_t facts_stack(const struct graph *graph, uint32_t explained) {
    return graph->profile.followed.count ? graph->profile.followed.items[explained] : explained;
}

void facts_deinit(struct facts *facts) {
    hot_lines_deinit(&facts->listings);
    explanation_deinit(&facts->explanation);
    frame_table_deinit(&facts->frames);
    stack_list_deinit(&facts->stacks);
    free(facts->values);
}
