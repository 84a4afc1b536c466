#include "collapse/readers/pprof/automaton.h"

#include <stdlib.h>

#include "lib/base/utf8.h"

void automaton_deinit(struct automaton *automaton) {
    free(automaton->steps.items);
    free(automaton->pending.items);
    free(automaton->waiting.items);
    free(automaton->is_reached.items);
}

/* Follows the pending steps until they want a character. Returns whether one passed the last. */
static bool follow(struct automaton *automaton, bool at_start, bool at_end) {
    size_t count = automaton->steps.count;
    bool *is_reached = memset(VECTOR_RESERVE(automaton->is_reached, count + 1), 0, count + 1);
    automaton->waiting.count = 0;
    while (automaton->pending.count) {
        uint32_t at = automaton->pending.items[--automaton->pending.count];
        bool is_new = !is_reached[at];
        is_reached[at] = true;
        if (!is_new || at == count)
            continue;
        const struct step *step = &automaton->steps.items[at];
        if (step->kind == STEP_CHARACTER)
            *VECTOR_PUSH(automaton->waiting) = at;
        if (step->kind == STEP_JUMP || step->kind == STEP_FORK)
            *VECTOR_PUSH(automaton->pending) = at + (uint32_t)step->distance;
        if (step->kind == STEP_FORK || (step->kind == STEP_AT_START && at_start) ||
            (step->kind == STEP_AT_END && at_end))
            *VECTOR_PUSH(automaton->pending) = at + 1;
    }
    return is_reached[count];
}

bool automaton_matches(struct automaton *automaton, struct span name) {
    *VECTOR_PUSH(automaton->pending) = 0;
    bool has_passed = follow(automaton, true, !name.size);
    while (name.size && automaton->waiting.count) {
        uint32_t character = utf8_next(&name);
        character = MIN(character, OTHER_CHARACTER);
        for (size_t i = 0; i < automaton->waiting.count; i++) {
            uint32_t at = automaton->waiting.items[i];
            if (automaton->steps.items[at].set.has[character])
                *VECTOR_PUSH(automaton->pending) = at + 1;
        }
        has_passed = follow(automaton, false, !name.size);
    }
    return has_passed && !name.size;
}
