#include "lib/profile/functions.h"

#include <stdlib.h>

/*
 * The stacks are gone through in order, looking only at the frames in which each differs from the
 * one before. A function's total gains what the running sum gains while it is on the stack.
 */

/* One depth of the current stack. */
struct level {
    uint32_t frame;
    enum function_space space;
    uint32_t function; /* The one that counts here, or NO_ID. */
};

struct counter {
    struct functions *functions;
    const struct profile *profile;
    struct function_choice choice;
    VECTOR(struct level) levels;
    id_list open_levels; /* By function: at how many levels it counts now. */
    weight_t sums[MAX_COLUMNS];
};

struct function *functions_add(struct functions *functions, struct span name, size_t columns) {
    size_t size = 2 * columns * sizeof(weight_t);
    weight_t *weights = memset(arena_alloc(&functions->weights, size), 0, size);
    struct function *function = VECTOR_PUSH(functions->list);
    *function = (struct function){.name = name, .self = weights, .total = weights + columns};
    return function;
}

static uint32_t function_of(struct counter *counter, const struct level *level) {
    struct functions *functions = counter->functions;
    uint32_t name = functions->name_ids[level->frame];
    if (name == NO_ID)
        return NO_ID;
    enum function_space space = functions_space(functions, name, level->space);
    uint32_t *position = &functions->positions[(size_t)name * FUNCTION_SPACES + space];
    if (!*position) {
        struct function *function = functions_add(functions, names_get(&functions->names, name),
                                                  counter->profile->columns.count);
        function->kind = profile_frame(counter->profile, level->frame)->kind;
        function->space = space;
        *VECTOR_PUSH(counter->open_levels) = 0;
        *position = (uint32_t)functions->list.count;
    }
    return *position - 1;
}

static void add_to_total(const struct counter *counter, uint32_t function, int sign) {
    for (size_t column = 0; column < counter->profile->columns.count; column++)
        counter->functions->list.items[function].total[column] += sign * counter->sums[column];
}

static void enter(struct counter *counter, uint32_t frame) {
    const struct function_choice *choice = &counter->choice;
    struct level *level = VECTOR_PUSH(counter->levels);
    const struct level *caller = counter->levels.count > 1 ? level - 1 : NULL;
    level->frame = frame;
    level->space = function_space_of(profile_frame(counter->profile, frame),
                                     caller ? caller->space : IN_NO_SPACE);
    bool counts = choice->role == ROLE_ANY ||
                  (caller && choice->chosen[choice->role == ROLE_CALLER ? frame : caller->frame]);
    level->function =
        counts ? function_of(counter, choice->role == ROLE_CALLER ? caller : level) : NO_ID;
    if (level->function != NO_ID && !counter->open_levels.items[level->function]++)
        add_to_total(counter, level->function, -1);
}

static void leave_down_to(struct counter *counter, size_t depth) {
    while (counter->levels.count > depth) {
        uint32_t function = counter->levels.items[--counter->levels.count].function;
        if (function != NO_ID && !--counter->open_levels.items[function])
            add_to_total(counter, function, 1);
    }
}

static void add_stack(struct counter *counter, const struct stack_delta *stack) {
    leave_down_to(counter, stack->shared);
    for (uint32_t at = stack->shared; at < stack->depth; at++)
        enter(counter, stack->own[at - stack->shared]);
    uint32_t leaf = VECTOR_LAST(counter->levels).function;
    for (size_t column = 0; column < counter->profile->columns.count; column++) {
        weight_t weight = profile_weight(counter->profile, column, stack->id);
        counter->sums[column] += weight;
        if (leaf != NO_ID)
            counter->functions->list.items[leaf].self[column] += weight;
    }
}

void functions_init(struct functions *functions, const struct profile *profile,
                    struct function_choice choice) {
    uint32_t count = frame_count(&profile->frames);
    *functions = (struct functions){
        .name_ids = xcalloc(count, sizeof(uint32_t)),
        .is_jit = xcalloc(count, sizeof(bool)),
        .positions = xcalloc(count, FUNCTION_SPACES * sizeof(uint32_t)),
    };
    VECTOR_RESERVE(functions->list, 0);
    for (uint32_t id = 0; id < count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        struct span name = choice.names ? choice.names[id] : frame->untiered;
        functions->name_ids[id] =
            name.size || !choice.names ? names_intern(&functions->names, name) : NO_ID;
        if (functions->name_ids[id] != NO_ID)
            functions->is_jit[functions->name_ids[id]] |= frame->space == SPACE_JIT;
    }
    struct counter counter = {.functions = functions, .profile = profile, .choice = choice};
    VECTOR_RESERVE(counter.levels, 0);
    VECTOR_RESERVE(counter.open_levels, 0);
    for (size_t i = 0; i < profile->stacks.count; i++)
        add_stack(&counter, &profile->stacks.items[i]);
    leave_down_to(&counter, 0);
    free(counter.levels.items);
    free(counter.open_levels.items);
}

void functions_deinit(struct functions *functions) {
    free(functions->list.items);
    names_deinit(&functions->names);
    arena_deinit(&functions->weights);
    free(functions->name_ids);
    free(functions->is_jit);
    free(functions->positions);
}

const char *function_space_name(enum function_space space) {
    return space == IN_KERNEL ? "k" : space == IN_USER ? "." : "";
}

int function_compare(const struct function *a, const struct function *b) {
    int order = span_compare(a->name, b->name);
    return order ? order : (int)a->space - (int)b->space;
}

weight_t *totals_by_key(const struct profile *profile, const uint32_t *keys, uint32_t count) {
    weight_t *totals = xcalloc(count, sizeof *totals), sum = 0;
    uint32_t *repeats = xcalloc(count, sizeof *repeats);
    struct stack path = stack_create(); /* Of keys. */
    for (size_t i = 0; i <= profile->stacks.count; i++) {
        bool is_end = i == profile->stacks.count;
        struct stack_delta stack = is_end ? (struct stack_delta){0} : profile->stacks.items[i];
        for (; path.depth > stack.shared; path.depth--)
            if (!--repeats[path.frames[path.depth - 1]])
                totals[path.frames[path.depth - 1]] += sum;
        for (; path.depth < stack.depth; path.depth++) {
            uint32_t key = path.frames[path.depth] = keys[stack.own[path.depth - stack.shared]];
            if (!repeats[key]++)
                totals[key] -= sum;
        }
        sum += is_end ? 0 : profile_weight(profile, MAIN_COLUMN, i);
    }
    stack_destroy(&path);
    free(repeats);
    return totals;
}
