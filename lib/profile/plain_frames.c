#include "lib/profile/plain_frames.h"

#include <stdlib.h>

#include "lib/frames/spelling.h"
#include "lib/profile/edit.h"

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
    *plain = (struct plain_frames){.keeps_ids = true};
    if (!has_hidden_facts(frames))
        return;
    plain->ids = xcalloc(frame_count(frames), sizeof *plain->ids);
    for (uint32_t id = 0; id < frame_count(frames); id++)
        plain->ids[id] = frame_table_intern(&plain->table, frame_at(frames, id)->text);
    plain->keeps_ids = frame_count(&plain->table) == frame_count(frames) && keeps_order(frames);
    if (!plain->keeps_ids)
        part_namesakes(plain, frames);
}

/* Returns whether two callees of one frame got the same id. Only that disturbs the list. */
static bool renumber_frames(struct stack_list *list, const uint32_t *ids) {
    struct stack last = stack_create();
    bool joins_siblings = false;
    for (size_t i = 0; i < list->count; i++) {
        struct stack_delta *stack = &list->items[i];
        if (i && stack->shared < last.depth) {
            uint32_t left = last.frames[stack->shared], right = stack->own[0];
            joins_siblings |= left != right && ids[left] == ids[right];
        }
        stack_apply(&last, stack);
        for (uint32_t at = 0; at < stack->depth - stack->shared; at++)
            stack->own[at] = ids[stack->own[at]];
    }
    stack_destroy(&last);
    return joins_siblings;
}

static bool keep(struct stack *stack, void *context) {
    (void)stack, (void)context;
    return true;
}

void profile_make_plain(struct profile *profile, struct plain_frames *plain) {
    if (!plain->ids)
        return;
    struct frame_table old = profile->frames;
    profile->frames = plain->table;
    plain->table = old;
    if (!plain->keeps_ids &&
        (renumber_frames(&profile->stacks, plain->ids) || !keeps_order(&profile->frames)))
        profile_edit(profile, keep, NULL);
    free(plain->ids);
}
