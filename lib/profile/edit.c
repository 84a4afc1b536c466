#include "lib/profile/edit.h"

#include <stdlib.h>

#include "lib/frames/spelling.h"

void profile_edit(struct profile *profile, stack_editor *edit, void *context) {
    struct stack copy = stack_create();
    profile->log.id_count = (uint32_t)profile->stacks.count;
    FOR_EACH_STACK (stack, &profile->stacks) {
        memcpy(copy.frames, stack.frames, stack.depth * sizeof *stack.frames);
        copy.depth = stack.depth;
        copy.id = stack.id;
        if (!edit(&copy, context))
            continue;
        if (!copy.depth)
            copy.frames[copy.depth++] = frame_table_intern(&profile->frames, UNKNOWN_FRAME);
        struct stack rest = {.frames = copy.frames + 1, .depth = copy.depth - 1, .id = copy.id};
        stack_log_add(&profile->log, copy.frames[0], &rest, 0);
    }
    stack_destroy(&copy);
    profile_merge(profile);
}

struct renaming {
    struct frame_table old;
    struct frame_table *new;
    frame_renamer *rename;
    void *context;
    uint32_t *ids; /* By old id and then by IS_ROOT: the new id plus two, 1 if removed, or 0. */
    struct buffer key;
};

static uint32_t rename_frame(struct renaming *renaming, uint32_t id, bool is_root) {
    struct buffer *key = &renaming->key;
    key->size = 0;
    if (!renaming->rename(key, frame_at(&renaming->old, id), is_root, renaming->context))
        return 1;
    frame_key_copy_facts(key, &renaming->old, id);
    return frame_table_intern(renaming->new, buffer_span(key)) + 2;
}

static bool rename_frames(struct stack *stack, void *context) {
    struct renaming *renaming = context;
    uint32_t kept = 0;
    for (uint32_t at = 0; at < stack->depth; at++) {
        bool is_root = !at && stack->depth > 1;
        uint32_t *id = &renaming->ids[(size_t)stack->frames[at] * 2 + is_root];
        if (!*id)
            *id = rename_frame(renaming, stack->frames[at], is_root);
        if (*id > 1)
            stack->frames[kept++] = *id - 2;
    }
    stack->depth = kept;
    return true;
}

void profile_rename(struct profile *profile, frame_renamer *rename, void *context) {
    struct renaming renaming = {
        .old = profile->frames,
        .new = &profile->frames,
        .rename = rename,
        .context = context,
        .ids = xcalloc(frame_count(&profile->frames), 2 * sizeof *renaming.ids),
    };
    profile->frames = (struct frame_table){0};
    profile_edit(profile, rename_frames, &renaming);
    frame_table_deinit(&renaming.old);
    buffer_deinit(&renaming.key);
    free(renaming.ids);
}

void profile_renumber_frames(struct profile *profile) {
    uint32_t count = frame_count(&profile->frames), used = 0;
    uint32_t *ids = memset(xcalloc(count, sizeof *ids), 0xff, count * sizeof *ids);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        struct stack_delta stack = profile->stacks.items[i];
        for (uint32_t *frame = stack.own; stack.shared < stack.depth; stack.shared++, frame++) {
            if (ids[*frame] == NO_ID)
                ids[*frame] = used++;
            *frame = ids[*frame];
        }
    }
    frame_table_renumber(&profile->frames, ids, used);
    free(ids);
}
