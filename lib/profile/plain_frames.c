#include "lib/profile/plain_frames.h"

#include <stdlib.h>

#include "lib/frames/spelling.h"

static bool has_hidden_facts(const struct frame_table *frames) {
    for (uint32_t id = 0; id < frame_count(frames); id++)
        if (names_get(&frames->keys, id).size != frame_at(frames, id)->text.size)
            return true;
    return false;
}

static bool sorts_after_newline(char c) {
    return (unsigned char)c > '\n';
}

/* In a key a newline ends the text, so texts sort as their keys do unless they have a tab, say. */
static bool keeps_order(const struct frame_table *frames) {
    for (uint32_t id = 0; id < frame_count(frames); id++)
        if (!span_all(frame_at(frames, id)->text, sorts_after_newline))
            return false;
    return true;
}

static void part_namesakes(struct plain_frames *plain, const struct frame_table *frames) {
    bool *is_in_user_space = xcalloc(frame_count(&plain->table), sizeof *is_in_user_space);
    for (uint32_t id = 0; id < frame_count(frames); id++)
        is_in_user_space[plain->ids[id]] |= frame_at(frames, id)->space == SPACE_USER;
    struct buffer key = {0};
    for (uint32_t id = 0; id < frame_count(frames); id++) {
        const struct frame *frame = frame_at(frames, id);
        if (frame->space != SPACE_KERNEL || frame->kind != FRAME_CODE ||
            !is_in_user_space[plain->ids[id]])
            continue;
        key.size = 0;
        buffer_add(&key, frame->text);
        frame_key_add_facts(&key, &(struct hidden_facts){.tag = (char)spelling_tag_of(frame)});
        plain->ids[id] = frame_table_intern(&plain->table, buffer_span(&key));
    }
    buffer_deinit(&key);
    free(is_in_user_space);
}

void plain_frames_init(struct plain_frames *plain, const struct frame_table *frames) {
    *plain = (struct plain_frames){.keeps_ids = true, .keeps_order = true};
    if (!has_hidden_facts(frames))
        return;
    plain->ids = xcalloc(frame_count(frames), sizeof *plain->ids);
    for (uint32_t id = 0; id < frame_count(frames); id++)
        plain->ids[id] = frame_table_intern(&plain->table, frame_at(frames, id)->text);
    plain->keeps_order = keeps_order(frames);
    plain->keeps_ids = frame_count(&plain->table) == frame_count(frames) && plain->keeps_order;
    if (!plain->keeps_ids)
        part_namesakes(plain, frames);
}

bool plain_frames_copy_stacks(const struct plain_frames *plain, const struct stack_list *from,
                              struct stack_list *to) {
    size_t frames = 0;
    for (size_t i = 0; i < from->count; i++)
        frames += from->items[i].depth - from->items[i].shared;
    uint32_t *own = arena_alloc(&to->frames, frames * sizeof *own);
    VECTOR_RESERVE(*to, from->count);
    const uint32_t *ids = plain->ids;
    struct stack last = stack_create();
    /* Only two callees of one frame that get the same id disturb the list. */
    bool joins_siblings = false;
    for (size_t i = 0; i < from->count; i++) {
        struct stack_delta stack = from->items[i];
        if (ids && stack.shared < last.depth) {
            uint32_t left = last.frames[stack.shared], right = stack.own[0];
            joins_siblings |= left != right && ids[left] == ids[right];
        }
        to->items[i] = (struct stack_delta){own, stack.shared, stack.depth, stack.id};
        for (uint32_t at = stack.shared; at < stack.depth; at++) {
            uint32_t frame = last.frames[at] = *stack.own++;
            *own++ = ids ? ids[frame] : frame;
        }
        last.depth = stack.depth;
    }
    to->count = from->count;
    stack_destroy(&last);
    return joins_siblings || !plain->keeps_order;
}
