#include "collapse/readers/folded/pairs.h"

#include <stdlib.h>

#include "lib/folded/folded_line.h"
#include "lib/profile/differential.h"
#include "lib/profile/edit.h"

static bool is_differential(uint64_t lines, uint64_t unpaired) {
    return lines && unpaired <= lines / 10;
}

struct error *pairs_add_input(struct pairs *pairs, uint64_t lines, const struct damage *unpaired,
                              const char *input_name) {
    if (pairs->policy == DIFF_REFUSE && is_differential(lines, unpaired->count))
        return error_create("this is a differential, with two counts a line, which only flame "
                            "takes; if its frames just end in numbers, add --no-diff");
    if (!pairs->unpaired.count)
        pairs->unpaired_input = input_name;
    damage_merge(&pairs->unpaired, unpaired, 0);
    pairs->lines += lines;
    return NULL;
}

struct cutter {
    struct frame_table *frames;
    bool has_unpaired;
};

static bool cut_first_count(struct stack *stack, void *context) {
    const struct cutter *cutter = context;
    uint32_t *leaf = &stack->frames[stack->depth - 1];
    struct span text = frame_at(cutter->frames, *leaf)->text;
    /* With no such line, this is one whose only frame --no-comm has removed, number and all. */
    if (!folded_cut_count(&text, &(weight_t){0}))
        return !cutter->has_unpaired;
    if (text.size)
        *leaf = frame_table_intern(cutter->frames, text);
    else
        stack->depth--;
    return true;
}

struct error *pairs_settle(const struct pairs *pairs, struct profile *profile,
                           struct messages *messages) {
    if (pairs->policy == DIFF_DETECT && !is_differential(pairs->lines, pairs->unpaired.count)) {
        free(profile->columns.items[--profile->columns.count].values.items);
        runs_renumber(&profile->runs, NULL, (uint32_t[SIDES]){[AFTER] = AFTER, [BEFORE] = NO_ID});
        return NULL;
    }
    if (pairs->first_overflowed)
        return weight_limit_error();
    if (pairs->unpaired.count > pairs->lines / 2)
        return error_create("%s: not a differential: most lines have one count; leave out --diff",
                            pairs->unpaired_input);
    if (pairs->plain_input)
        return error_create(
            pairs->policy == DIFF_ALWAYS
                ? "%s: not a differential: it has one count a stack; leave out --diff"
                : "%s is a plain profile, and cannot be added to a differential; if "
                  "the other input's frames just end in numbers, add --no-diff",
            pairs->plain_input);
    damage_report_lines(&pairs->unpaired, messages, pairs->unpaired_input);
    profile->is_differential = true;
    profile_edit(
        profile, cut_first_count,
        &(struct cutter){.frames = &profile->frames, .has_unpaired = pairs->unpaired.count});
    return NULL;
}
