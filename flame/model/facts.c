#include "flame/model/facts.h"

#include <stdlib.h>

#include "lib/profile/edit.h"
#include "lib/profile/plain_frames.h"
#include "lib/threads/pipeline.h"

static void *copy_of(const void *items, size_t count, size_t size) {
    void *copy = xreallocarray(NULL, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

static void borrow_profile(struct facts *facts, const struct profile *profile) {
    facts->loaded = *profile;
    facts->column = profile->columns.items[MAIN_COLUMN];
    facts->loaded.columns.items = &facts->column;
    facts->loaded.columns.count = 1;
}

static void explain(void *context) {
    struct facts *facts = context;
    explanation_init(&facts->explanation, &facts->loaded,
                     (struct explain_options){.messages = &facts->messages, .input_words = ""});
}

unsigned facts_start(struct facts *facts, const struct graph *graph,
                     const struct messages *messages) {
    const struct profile *profile = &graph->profile;
    unsigned threads = pipeline_threads(profile->workers);
    facts->messages.doubts.count = messages->doubts.count;
    facts->messages.doubts.items =
        copy_of(messages->doubts.items, messages->doubts.count, sizeof(struct doubt));
    bool is_heap = graph_measure(graph)->moment.kind == MOMENT_EVERY;
    facts->awaits_graph = is_heap && !graph->options.reverse;
    if (is_heap || !profile_total(profile, MAIN_COLUMN))
        return threads;
    borrow_profile(facts, profile);
    facts->loaded.workers = MAX(threads / 2, 1);
    facts->explaining = threads > 1 ? side_job_start(explain, facts) : NULL;
    if (!facts->explaining)
        explain(facts);
    return threads - threads / 2;
}

/* A merge frees the values that the findings read, and gives the stacks new ids. */
static void prepare_for_merge(struct facts *facts, struct profile *profile) {
    struct column *column = &profile->columns.items[MAIN_COLUMN];
    facts->values = column->values.items;
    column->values.items = copy_of(facts->values, column->values.count, sizeof *facts->values);
    column->values.capacity = column->values.count;
    for (uint32_t id = 0; id < profile->stacks.count; id++)
        *VECTOR_PUSH(profile->followed) = id;
}

static bool keep(struct stack *stack, void *context) {
    (void)stack, (void)context;
    return true;
}

void facts_separate(struct facts *facts, struct graph *graph) {
    struct profile *profile = &graph->profile;
    struct plain_frames plain;
    plain_frames_init(&plain, &profile->frames);
    if (plain.ids) {
        facts->frames = profile->frames;
        profile->frames = plain.table;
    }
    bool is_read = facts->loaded.columns.count, must_merge = false;
    if (!plain.keeps_ids || (is_read && graph->options.reverse)) {
        facts->stacks = profile->stacks;
        profile->stacks = (struct stack_list){0};
        must_merge = plain_frames_copy_stacks(&plain, &facts->stacks, &profile->stacks);
    }
    if (is_read && (must_merge || graph->options.reverse))
        prepare_for_merge(facts, profile);
    if (must_merge)
        profile_edit(profile, keep, NULL);
    free(plain.ids);
}

void facts_await(struct facts *facts, const struct graph *graph) {
    side_job_await(&facts->explaining);
    if (!facts->awaits_graph)
        return;
    borrow_profile(facts, &graph->profile);
    if (frame_count(&facts->frames) && !facts->stacks.count)
        facts->loaded.frames = facts->frames;
    explain(facts);
}

uint32_t facts_stack(const struct graph *graph, uint32_t explained) {
    return graph->profile.followed.count ? graph->profile.followed.items[explained] : explained;
}

void facts_deinit(struct facts *facts) {
    side_job_await(&facts->explaining);
    free(facts->messages.doubts.items);
    hot_lines_deinit(&facts->listings);
    explanation_deinit(&facts->explanation);
    frame_table_deinit(&facts->frames);
    stack_list_deinit(&facts->stacks);
    free(facts->values);
}
