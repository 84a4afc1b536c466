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
    uint32_t depth = stack_shared_depth(a, b, 0);
    if (depth == MIN(a->depth, b->depth)) {
        *as_text = *by_frame = (a->depth > b->depth) - (a->depth < b->depth);
        return;
    }
    struct span left = names_get(&profile->names, a->frames[depth]),
                right = names_get(&profile->names, b->frames[depth]);
    size_t at = 0, shorter = MIN(left.size, right.size);
    while (at < shorter && left.data[at] == right.data[at])
        at++;
    *as_text = byte_at(a, depth, left, at) > byte_at(b, depth, right, at) ? 1 : -1;
    *by_frame = at < shorter ? *as_text : left.size > right.size ? 1 : -1;
}

const char *input_order_caveat(const struct profile *profile) {
    enum { AS_TEXT, BY_FRAME, BY_WEIGHT, KEYS };
    size_t count = profile->runs.count;
    if (count < 2 || count > profile->stacks.count)
        return NULL;
    bool rises[KEYS] = {0}, falls[KEYS] = {0};
    for (size_t i = 1; i < count; i++) {
        const struct stack *last = &profile->stacks.items[profile->runs.items[i - 1].stack],
                           *next = &profile->stacks.items[profile->runs.items[i].stack];
        int signs[KEYS] = {[BY_WEIGHT] =
                               weight_compare(last->weights[AFTER], next->weights[AFTER])};
        compare(profile, last, next, &signs[AS_TEXT], &signs[BY_FRAME]);
        for (int key = 0; key < KEYS; key++) {
            rises[key] |= signs[key] < 0;
            falls[key] |= signs[key] > 0;
        }
    }
    bool is_sorted = !falls[AS_TEXT] || !falls[BY_FRAME];
    for (int key = 0; key < KEYS; key++)
        is_sorted |= count >= SEVERAL_STACKS && rises[key] != falls[key];
    if (is_sorted)
        return "the input is sorted, so left to right is not time; fold --timed keeps the times";
    return count >= MANY_STACKS ? "no stack comes twice, so the input seems merged and left to "
                                  "right is not time; fold --timed keeps the times"
                                : NULL;
}
