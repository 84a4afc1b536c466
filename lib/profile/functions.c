#include "lib/profile/functions.h"

#include <stdlib.h>

#include "lib/profile/tag.h"

/* A frame's name, split into the function and what its tag says. */
struct parsed_name {
    uint32_t bare; /* The id of the name without its tag, or NO_ID if it is not counted. */
    uint8_t space;
    bool inlined;
};

/* The state of one pass that adds up the weights of all stacks. */
struct counter {
    struct functions *functions;
    const struct parsed_name *parsed_names;
    uint32_t *positions; /* By bare name and space: the place in the list, plus one. */
    enum function_role role;
    const bool *chosen;
};

static struct parsed_name *parse_names(struct functions *functions, const struct names *names,
                                       const struct span *rows) {
    struct parsed_name *parsed_names = xcalloc(names_count(names), sizeof *parsed_names);
    for (uint32_t id = 0; id < names_count(names); id++) {
        enum tag tag = tag_of(names_get(names, id));
        parsed_names[id] = (struct parsed_name){
            .bare = !rows ? names_intern(&functions->names, tag_strip(names_get(names, id)))
                    : rows[id].size ? names_intern(&functions->names, rows[id])
                                    : NO_ID,
            .space = (uint8_t)function_space_of(tag),
            .inlined = tag == TAG_INLINED,
        };
    }
    return parsed_names;
}

static struct function *function_of(struct counter *counter, uint32_t bare,
                                    enum function_space space) {
    struct functions *functions = counter->functions;
    uint32_t *position = &counter->positions[(size_t)bare * FUNCTION_SPACES + space];
    if (!*position) {
        *VECTOR_PUSH(functions->list) =
            (struct function){.name = names_get(&functions->names, bare), .space = space};
        *position = (uint32_t)functions->list.count;
    }
    return &functions->list.items[*position - 1];
}

static bool is_counted(const struct counter *counter, const struct stack *stack, uint32_t at) {
    if (counter->role == ROLE_CALLER)
        return at + 1 < stack->depth && counter->chosen[stack->frames[at + 1]];
    return counter->role == ROLE_ANY || (at && counter->chosen[stack->frames[at - 1]]);
}

static void add_stack(struct counter *counter, const struct stack *stack, size_t number) {
    enum function_space space = IN_NO_SPACE;
    uint32_t leaf = stack->depth - 1 - (counter->role == ROLE_CALLER);
    for (uint32_t at = 0; at < stack->depth; at++) {
        struct parsed_name name = counter->parsed_names[stack->frames[at]];
        space = name.inlined ? space : (enum function_space)name.space;
        if (name.bare == NO_ID || !is_counted(counter, stack, at))
            continue;
        struct function *function = function_of(counter, name.bare, space);
        for (int column = 0; column < COLUMNS && function->last_stack != number; column++)
            function->total[column] += stack->weights[column];
        for (int column = 0; column < COLUMNS && at == leaf; column++)
            function->self[column] += stack->weights[column];
        function->last_stack = number;
    }
}

void functions_init(struct functions *functions, const struct profile *profile,
                    enum function_role role, const bool *chosen) {
    functions_init_rows(functions, profile, NULL, role, chosen);
}

void functions_init_rows(struct functions *functions, const struct profile *profile,
                         const struct span *rows, enum function_role role, const bool *chosen) {
    *functions = (struct functions){0};
    VECTOR_RESERVE(functions->list, 0);
    struct parsed_name *parsed_names = parse_names(functions, &profile->names, rows);
    struct counter counter = {
        .functions = functions,
        .parsed_names = parsed_names,
        .positions = xcalloc(names_count(&functions->names), FUNCTION_SPACES * sizeof(uint32_t)),
        .role = role,
        .chosen = chosen};
    for (size_t i = 0; i < profile->stacks.count; i++)
        add_stack(&counter, &profile->stacks.items[i], i + 1);
    free(counter.positions);
    free(parsed_names);
}

void functions_deinit(struct functions *functions) {
    names_deinit(&functions->names);
    free(functions->list.items);
}

const char *function_space_name(enum function_space space) {
    return space == IN_KERNEL ? "k" : space == IN_USER ? "." : "";
}

int function_compare(const struct function *a, const struct function *b) {
    int order = span_compare(a->name, b->name);
    return order ? order : (int)a->space - (int)b->space;
}
