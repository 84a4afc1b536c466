#include "lib/stacks/stack.h"

#include <stdlib.h>

void stack_list_deinit(struct stack_list *list) {
    free(list->items);
    arena_deinit(&list->frames);
    *list = (struct stack_list){0};
}

struct stack stack_create(void) {
    return (struct stack){.frames = xmalloc((MAX_FRAMES + 1) * sizeof(uint32_t)), .id = NO_ID};
}

void stack_destroy(struct stack *stack) {
    free(stack->frames);
}

struct stack *stack_list_expand(const struct stack_list *list, struct arena *arena) {
    struct stack *stacks = arena_alloc(arena, list->count * sizeof *stacks);
    for (size_t i = 0; i < list->count; i++) {
        const struct stack_delta *delta = &list->items[i];
        stacks[i].frames = arena_alloc(arena, delta->depth * sizeof(uint32_t));
        if (i)
            memcpy(stacks[i].frames, stacks[i - 1].frames, delta->shared * sizeof(uint32_t));
        stack_apply(&stacks[i], delta);
    }
    return stacks;
}
