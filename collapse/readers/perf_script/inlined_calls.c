#include "collapse/readers/perf_script/inlined_calls.h"

#include <stdlib.h>

void inlined_calls_deinit(struct inlined_calls *calls) {
    free(calls->waiting.items);
    buffer_deinit(&calls->key);
    names_deinit(&calls->keys);
    free(calls->starts.items);
    free(calls->completed.items);
}

/* The holder is the last of the frames that wait. */
static void complete(struct inlined_calls *calls, const struct frame_line *holder) {
    struct raw_frame *frames = calls->waiting.items;
    size_t count = calls->waiting.count;
    *VECTOR_PUSH(calls->starts) = (uint32_t)calls->completed.count;
    for (size_t i = 0; i < count && holder->frame.module.size; i++)
        frames[i].module = holder->frame.module;
    if (calls->expander) {
        expander_add_with_lines(calls->expander, calls->table, frames, count,
                                holder->has_offset ? &holder->offset : NULL, calls->returns,
                                &calls->completed);
        return;
    }
    for (size_t i = 0; i < count; i++)
        *VECTOR_PUSH(calls->completed) = raw_frames_intern(calls->table, &frames[i]);
}

bool inlined_calls_take(struct inlined_calls *calls, const struct frame_line *line, uint32_t plain,
                        bool returns, id_list *stack) {
    const struct raw_frame *frame = &line->frame;
    if (calls->waiting.count && calls->waiting.items[0].address != frame->address)
        calls->waiting.count = 0;
    if (!calls->waiting.count && !frame->inlined)
        return false;
    if (!calls->waiting.count)
        calls->returns = returns;
    *VECTOR_PUSH(calls->waiting) = *frame;
    if (frame->inlined)
        return false;
    *VECTOR_PUSH(*stack) = plain;
    size_t count = calls->waiting.count, size = count * sizeof *stack->items;
    uint32_t *ids = stack->items + stack->count - count;
    uint64_t where[] = {calls->expander ? frame->address : 0, calls->expander && calls->returns};
    calls->key.size = 0;
    buffer_add(&calls->key, (struct span){(const char *)where, sizeof where});
    buffer_add(&calls->key, (struct span){(const char *)ids, size});
    uint32_t key = names_intern(&calls->keys, buffer_span(&calls->key));
    if (key == calls->starts.count)
        complete(calls, line);
    memcpy(ids, calls->completed.items + calls->starts.items[key], size);
    calls->waiting.count = 0;
    return true;
}
