/* Tells the user which names are missing or in doubt, and how much of the profile that touches. */
#include <stdlib.h>

#include "collapse/symbols/locations.h"
#include "lib/sort.h"

enum { MOST_LISTED = 5 };

/* A trouble is a module that gave no names, or, after the last module, reused JIT addresses. */
struct trouble {
    uint64_t rank;
    weight_t weight;
    size_t last_stack; /* Plus one, so that a stack counts once. */
    const struct module *module;
};

static uint32_t trouble_of(const struct locations *locations, const struct location *location) {
    if (location->flags & LOCATION_REUSED)
        return (uint32_t)locations->modules.list.count;
    if (location->module == NO_ID || (location->flags & LOCATION_UNMAPPED))
        return NO_ID;
    enum module_state state = locations->modules.list.items[location->module]->state;
    return state == MODULE_MISSING || state == MODULE_CHANGED ? location->module : NO_ID;
}

static void weigh(const struct locations *locations, const struct profile *raw,
                  struct trouble *troubles) {
    uint32_t *by_location = xcalloc(locations->list.count, sizeof *by_location), first = NO_ID;
    bool several = false;
    for (size_t i = 0; i < locations->list.count; i++) {
        by_location[i] = trouble_of(locations, &locations->list.items[i]);
        first = first == NO_ID ? by_location[i] : first;
        several |= by_location[i] != NO_ID && by_location[i] != first;
    }
    for (size_t i = 0; first != NO_ID && i < raw->stacks.count; i++) {
        const struct stack *stack = &raw->stacks.items[i];
        for (uint32_t at = 0; at < stack->depth; at++) {
            uint32_t id = by_location[stack->frames[at]];
            if (id == NO_ID || troubles[id].last_stack == i + 1)
                continue;
            troubles[id].last_stack = i + 1;
            troubles[id].weight += stack->weights[AFTER];
            if (!several)
                break;
        }
    }
    free(by_location);
}

/* Appends the modules that have weight, the heaviest first. */
static void list_modules(const struct modules *modules, struct trouble *troubles, weight_t total,
                         struct buffer *out) {
    size_t count = 0;
    for (size_t i = 0; i < modules->list.count; i++) {
        weight_t weight = troubles[i].weight;
        if (weight)
            troubles[count++] = (struct trouble){~(uint64_t)(weight / WEIGHT_ONE), weight, 0,
                                                 modules->list.items[i]};
    }
    sort_by_key(troubles, count, sizeof *troubles);
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++)
        buffer_printf(out, "%s%s (%s, in %.1f%%)", i ? ", " : "", troubles[i].module->identity.path,
                      troubles[i].module->state == MODULE_CHANGED ? "rebuilt" : "not found",
                      weight_percent(troubles[i].weight, total));
    if (count > MOST_LISTED)
        buffer_printf(out, " and %zu more", count - MOST_LISTED);
}

void locations_note(const struct locations *locations, const struct profile *raw,
                    struct messages *messages, const char *input_name) {
    if (messages->quiet)
        return;
    size_t modules = locations->modules.list.count;
    struct trouble *troubles = xcalloc(modules + 1, sizeof *troubles);
    struct buffer text = {0};
    weigh(locations, raw, troubles);
    list_modules(&locations->modules, troubles, raw->totals[AFTER], &text);
    if (text.size)
        messages_note(messages,
                      "%s: no names from %s; point --symfs at the files that ran, and "
                      "--kallsyms at the kernel's symbols",
                      input_name, buffer_string(&text));
    if (troubles[modules].weight)
        messages_note(messages,
                      "%s: %.1f%% of the weight passes through addresses that the JIT used for "
                      "several functions, and shows the last of them; for exact names record a "
                      "jitdump and run perf inject --jit",
                      input_name, weight_percent(troubles[modules].weight, raw->totals[AFTER]));
    buffer_deinit(&text);
    free(troubles);
}
