#include "flame/chart/input_order.h"

/* A thread that runs for a while comes back to a stack. With fewer than this it may not have. */
enum { MANY_STACKS = 30, SEVERAL_STACKS = 8 };

/* The byte at a position of the text `a;b;c` that is in or just after the name at DEPTH. */
static int byte_at(const struct stack *stack, uint32_t depth, struct span name, size_t at) {
    return at < name.size ? (unsigned char)name.data[at] : depth + 1 < stack->depth ? ';' : -1;
}

/* Sets the signs of the comparisons of two stacks as text, and frame by frame. */
static void compare(const struct profile *profile, const struct stack *a, const struct stack *b,
                    int *as_text, int *by_frame) {
    uint32_t depth = stack_shared_depth(a, b);
    if (depth == MIN(a->depth, b->depth)) {
        *as_text = *by_frame = (a->depth > b->depth) - (a->depth < b->depth);
        return;
    }
    struct span left = profile_frame(profile, a->frames[depth])->text,
                right = profile_frame(profile, b->frames[depth])->text;
    size_t at = 0, shorter = MIN(left.size, right.size);
    while (at < shorter && left.data[at] == right.data[at])
        at++;
    *as_text = byte_at(a, depth, left, at) > byte_at(b, depth, right, at) ? 1 : -1;
    *by_frame = at < shorter ? *as_text : left.size > right.size ? 1 : -1;
}

const char *input_order_caveat(struct profile *profile) {
    enum { AS_TEXT, BY_FRAME, BY_WEIGHT, KEYS };
    const struct runs *runs = &profile->runs;
    size_t count = 0;
    runs_sort(&profile->runs);
    for (size_t i = 0; i < runs->count; i++)
        count += runs->items[i].column == MAIN_COLUMN;
    if (count < 2 || count > profile->stacks.count)
        return NULL;
    struct arena frames = {0};
    const struct stack *stacks = stack_list_expand(&profile->stacks, &frames);
    bool rises[KEYS] = {0}, falls[KEYS] = {0};
    for (const struct run *last = runs->items, *next = last + 1; next < runs->items + runs->count;
         next++) {
        if (next->column != MAIN_COLUMN)
            continue;
        int signs[KEYS] = {[BY_WEIGHT] = weight_compare(last->value.weight, next->value.weight)};
        compare(profile, &stacks[last->stack], &stacks[next->stack], &signs[AS_TEXT],
                &signs[BY_FRAME]);
        for (int key = 0; key < KEYS; key++) {
            rises[key] |= signs[key] < 0;
            falls[key] |= signs[key] > 0;
        }
        last = next;
    }
    arena_deinit(&frames);
    bool is_sorted = !falls[AS_TEXT] || !falls[BY_FRAME];
    for (int key = 0; key < KEYS; key++)
        is_sorted |= count >= SEVERAL_STACKS && rises[key] != falls[key];
    if (is_sorted)
        return "the input is sorted, so left to right is not time; fold --timed keeps the times";
    return count >= MANY_STACKS ? "no stack comes twice, so the input seems merged and left to "
                                  "right is not time; fold --timed keeps the times"
                                : NULL;
}
