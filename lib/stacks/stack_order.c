#include "lib/stacks/stack_order.h"

#include <stdlib.h>

static int byte_at(struct span name, size_t at, uint32_t token) {
    return at < name.size ? (unsigned char)name.data[at] : token_has_callee(token) ? ';' : -1;
}

static int compare_tokens(const void *left, const void *right, void *names) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    struct span name_a = names_get(names, a / 2), name_b = names_get(names, b / 2);
    size_t shared = MIN(name_a.size, name_b.size);
    int order = memcmp(name_a.data, name_b.data, shared);
    return order ? order : byte_at(name_a, shared, a) - byte_at(name_b, shared, b);
}

uint32_t *stack_token_ranks(const struct names *names, enum stack_order order) {
    size_t count = (size_t)names_count(names) * 2;
    uint32_t *ids = names_sorted(names), *tokens = xcalloc(count, sizeof *tokens);
    for (uint32_t i = 0; i < count; i++)
        tokens[i] = ids[i / 2] * 2 + i % 2;
    /* In byte order `read64` comes between `read` and `read;`. So the tokens of all names that
     * start with another name are sorted again. */
    for (size_t first = 0, end; order == ORDER_AS_TEXT && first < count; first = end) {
        struct span prefix = names_get(names, ids[first / 2]);
        for (end = first + 2; end < count && span_starts(names_get(names, ids[end / 2]), prefix);)
            end += 2;
        if (end > first + 2)
            qsort_r(tokens + first, end - first, sizeof *tokens, compare_tokens, (void *)names);
    }
    uint32_t *ranks = xcalloc(count, sizeof *ranks);
    for (uint32_t i = 0; i < count; i++)
        ranks[tokens[i]] = i;
    free(tokens);
    free(ids);
    return ranks;
}
