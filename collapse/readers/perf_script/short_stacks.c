#include "collapse/readers/perf_script/short_stacks.h"

/* Longer stacks seldom come again, and stack_tail.h is for them; see node.txt in `make bench`. */
enum { LONGEST_SHORT_STACK = 2048 };

static bool is_short(const struct line_index *index, struct line_range stack) {
    return stack.first < stack.end && line_index_text(index, stack).size <= LONGEST_SHORT_STACK;
}

/* Callers are kept only when they come a second time, as many never do. */
void short_stacks_remember(struct script_batch *batch, struct line_range stack) {
    struct line_range callers = {stack.first + 1, stack.end};
    uint32_t count = callers.end - callers.first;
    if (is_short(&batch->index, stack) &&
        known_lines_notice(&batch->memory->known, &batch->index, callers))
        known_lines_add(&batch->memory->known, &batch->index, callers,
                        batch->frames.items + batch->frames.count - count, count);
}

static void prefetch_sums(const struct sample_sums *sums, const struct lines_query *queries,
                          size_t count) {
    uint32_t hashes[STACKS_AHEAD];
    size_t known = 0;
    for (const struct lines_query *leaf = queries; leaf < queries + count; leaf += 2)
        if (leaf[0].found && leaf[1].found)
            hashes[known++] =
                sample_sums_prefetch_slot(sums, leaf[0].found->frames[0], leaf[1].found);
    for (size_t i = 0; i < known; i++)
        sample_sums_prefetch_sum(sums, hashes[i]);
}

/* Looks up STACK and the short ones after it. A heading and a blank line come between two. */
static void look_ahead(struct script_batch *batch, struct line_range stack) {
    const struct line_index *index = &batch->index;
    const uint32_t *blank = index->blanks.items + index->next_blank;
    struct stacks_ahead *ahead = &batch->ahead;
    size_t count = 0;
    for (; count < ARRAY_SIZE(ahead->queries) && stack.end != NO_ID; stack.end = *++blank) {
        if (is_short(index, stack)) {
            ahead->queries[count++].lines = (struct line_range){stack.first, stack.first + 1};
            ahead->queries[count++].lines = (struct line_range){stack.first + 1, stack.end};
        }
        stack.first = stack.end + 2;
    }
    known_lines_find(&batch->memory->known, index, ahead->queries, count);
    prefetch_sums(&batch->memory->sums, ahead->queries, count);
    ahead->next = 0;
    ahead->count = count;
}

/* The two queries for the stack that starts at the next line, or NULL if it is not short. */
static const struct lines_query *find_short_stack(struct script_batch *batch) {
    struct stacks_ahead *ahead = &batch->ahead;
    while (ahead->next < ahead->count && ahead->queries[ahead->next].lines.first < batch->lines)
        ahead->next += 2;
    if (ahead->next == ahead->count)
        look_ahead(batch, (struct line_range){(uint32_t)batch->lines,
                                              line_index_blank(&batch->index, batch->lines)});
    if (ahead->next == ahead->count || ahead->queries[ahead->next].lines.first != batch->lines)
        return NULL;
    ahead->next += 2;
    return &ahead->queries[ahead->next - 2];
}

/* Returns NO_ID unless the line is a frame by itself. */
static uint32_t parse_leaf(struct script_batch *batch, struct line_range line) {
    struct span text = line_index_text(&batch->index, line);
    frame_ids_start_stack(&batch->memory->frame_ids);
    if (!frame_ids_add(&batch->memory->frame_ids, span_head(text, text.size - 1), &batch->frames))
        return NO_ID;
    uint32_t leaf = batch->frames.items[--batch->frames.count];
    if (!frame_ids_may_remember(&batch->memory->frame_ids))
        return NO_ID;
    known_lines_add(&batch->memory->known, &batch->index, line, &leaf, 1);
    return leaf;
}

bool short_stacks_take(struct script_batch *batch, struct heading_model *model, struct span *text) {
    const struct lines_query *queries = find_short_stack(batch);
    const struct known_frames *callers = queries ? queries[1].found : NULL;
    if (!callers || text->data[0] != '\t' ||
        callers->count != queries[1].lines.end - queries[1].lines.first)
        return false;
    uint32_t leaf = queries->found ? queries->found->frames[0] : parse_leaf(batch, queries->lines);
    if (leaf == NO_ID)
        return false;
    const char *line = batch->last_heading.data;
    if (!batch->memory->options.sums_samples ||
        !sample_sums_add(&batch->memory->sums, model, line, leaf, callers)) {
        struct heading heading;
        heading_model_parse(model, line, &heading);
        *VECTOR_PUSH(batch->frames) = leaf;
        id_list_add(&batch->frames, callers->frames, callers->count);
        script_batch_add_sample(batch, &heading, batch->lines, 1 + callers->count);
    }
    batch->stacked++;
    batch->lines += 1 + callers->count;
    batch->good_lines += 1 + callers->count;
    struct span rest = line_index_rest(&batch->index, batch->lines);
    batch->after_sample = rest;
    *text = rest;
    return true;
}
