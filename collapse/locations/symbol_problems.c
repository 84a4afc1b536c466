#include "collapse/locations/symbol_problems.h"

#include <stdlib.h>

#include "lib/base/sort.h"

enum { MOST_LISTED = 5 };

static uint32_t doubt_of(const struct modules *modules, const struct location *location) {
    if (location->flags & LOCATION_REUSED)
        return (uint32_t)modules->list.count;
    if (location->module == NO_ID || (location->flags & LOCATION_UNMAPPED))
        return NO_ID;
    enum module_state state = modules->list.items[location->module]->state;
    return state == MODULE_MISSING || state == MODULE_CHANGED ? location->module : NO_ID;
}

void doubts_init(struct doubts *doubts, const struct locations *locations) {
    *doubts =
        (struct doubts){.modules = &locations->modules,
                        .by_location = xcalloc(locations->list.count, sizeof(uint32_t)),
                        .sole = NO_ID,
                        .weights = xcalloc(locations->modules.list.count + 1, sizeof(weight_t))};
    bool several = false;
    for (size_t i = 0; i < locations->list.count; i++) {
        uint32_t doubt = doubt_of(doubts->modules, &locations->list.items[i]);
        doubts->by_location[i] = doubt;
        doubts->sole = doubts->sole == NO_ID ? doubt : doubts->sole;
        several |= doubt != NO_ID && doubt != doubts->sole;
    }
    doubts->sole = several ? NO_ID : doubts->sole;
}

void doubts_deinit(struct doubts *doubts) {
    free(doubts->by_location);
    free(doubts->weights);
}

void doubts_find(const struct doubts *doubts, const struct stack *stack, id_list *found) {
    size_t start = found->count;
    if (doubts->sole != NO_ID) {
        *VECTOR_PUSH(*found) = doubts->sole;
        return;
    }
    for (uint32_t at = 0; at < stack->depth; at++) {
        uint32_t doubt = doubts->by_location[stack->frames[at]];
        if (doubt == NO_ID)
            continue;
        size_t seen = start;
        while (seen < found->count && found->items[seen] != doubt)
            seen++;
        if (seen == found->count)
            *VECTOR_PUSH(*found) = doubt;
    }
}

/* Appends the modules that have weight, the heaviest first. */
static void list_modules(const struct doubts *doubts, weight_t total, struct buffer *out) {
    struct ranked {
        uint64_t rank;
        size_t id;
    } *ranked = xcalloc(doubts->modules->list.count, sizeof *ranked);
    size_t count = 0;
    for (size_t id = 0; id < doubts->modules->list.count; id++)
        if (doubts->weights[id])
            ranked[count++] =
                (struct ranked){.rank = ~(uint64_t)(doubts->weights[id] / WEIGHT_ONE), .id = id};
    sort_by_key(ranked, count, sizeof *ranked);
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++) {
        const struct module *module = doubts->modules->list.items[ranked[i].id];
        buffer_printf(out, "%s%s (%s, in %.1f%%)", i ? ", " : "", module->identity.path,
                      module->state == MODULE_CHANGED ? "rebuilt" : "not found",
                      weight_percent(doubts->weights[ranked[i].id], total));
    }
    if (count > MOST_LISTED)
        buffer_printf(out, " and %zu more", count - MOST_LISTED);
    free(ranked);
}

void doubts_note(const struct doubts *doubts, weight_t total, struct messages *messages,
                 const char *input_name) {
    weight_t reused = doubts->weights[doubts->modules->list.count];
    struct buffer text = {0};
    list_modules(doubts, total, &text);
    if (text.size)
        messages_note(messages,
                      "%s: no names from %s; point --symfs at the files that ran, and "
                      "--kallsyms at the kernel's symbols",
                      input_name, buffer_string(&text));
    if (reused)
        messages_note(messages,
                      "%s: %.1f%% of the weight passes through addresses that the JIT used for "
                      "several functions, and shows the last of them; for exact names record a "
                      "jitdump and run perf inject --jit",
                      input_name, weight_percent(reused, total));
    buffer_deinit(&text);
}
