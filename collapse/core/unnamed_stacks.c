#include "collapse/core/unnamed_stacks.h"

#include <stdlib.h>

/*
 * A sample merges quickly while the profile fits in the CPU's cache. If this many stacks come from
 * few samples, the log is quicker.
 */
enum { STACKS_BEFORE_LOG = 16 << 10, FEW_SAMPLES = 3 * STACKS_BEFORE_LOG };

/* Once the log has got this many times what is distinct in it, the profile is quicker again. */
enum { MANY_REPEATS = 8 };

void unnamed_stacks_deinit(struct unnamed_stacks *unnamed) {
    profile_deinit(&unnamed->profile);
    id_map_deinit(&unnamed->group_keys);
    free(unnamed->groups.items);
    stack_logger_deinit(&unnamed->logger);
}

static struct error *add_to_profile(struct unnamed_stacks *unnamed, struct stack *stack,
                                    struct stack_group group, struct placing placing) {
    uint64_t key = (uint64_t)group.root << 32 | group.named_group;
    *ID_MAP_ITEM(&unnamed->group_keys, unnamed->groups, key) = group;
    stack->group = unnamed->group_keys.last;
    return profile_place(&unnamed->profile, stack, placing);
}

static void move_to_log(struct unnamed_stacks *unnamed) {
    struct profile *profile = &unnamed->profile;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack *stack = &profile->stacks.items[i];
        stack_logger_add(&unnamed->logger, unnamed->groups.items[stack->group].root, stack,
                         stack->group);
    }
    struct profile totals = {
        .is_unnamed = true, .totals[AFTER] = profile->totals[AFTER], .samples = profile->samples};
    profile_deinit(profile);
    *profile = totals;
    unnamed->uses_log = true;
}

static struct error *move_to_profile(struct unnamed_stacks *unnamed) {
    struct stack_log log = stack_logger_take(&unnamed->logger);
    struct stack_log_reader reader = stack_log_read(&log);
    struct error *error = NULL;
    id_list frames = {0};
    unnamed->may_use_log = unnamed->uses_log = false;
    /* The stacks bring their weights back. Only the sum of the samples is known, so one gets all.
     */
    uint64_t samples = unnamed->profile.samples;
    unnamed->profile.totals[AFTER] = unnamed->profile.samples = 0;
    for (struct logged_stack logged; !error && stack_log_next(&reader, &logged); samples = 0) {
        struct stack stack = logged_stack_expand(&logged, &frames);
        struct stack_group group = {.root = *stack.frames++};
        stack.depth--;
        stack.samples = samples;
        error = add_to_profile(unnamed, &stack, group, (struct placing){0});
    }
    free(frames.items);
    stack_log_deinit(&log);
    return error;
}

struct error *unnamed_stacks_add(struct unnamed_stacks *unnamed, struct stack *stack,
                                 struct stack_group group, struct placing placing,
                                 uint32_t thread) {
    const struct stack_logger *logger = &unnamed->logger;
    if (unnamed->may_use_log && unnamed->profile.stacks.count == STACKS_BEFORE_LOG &&
        unnamed->profile.samples <= FEW_SAMPLES)
        move_to_log(unnamed);
    if (!unnamed->uses_log)
        return add_to_profile(unnamed, stack, group, placing);
    TRY(profile_add_to_totals(&unnamed->profile, stack));
    stack_logger_add(&unnamed->logger, group.root, stack, thread);
    return logger->repeated_words > MANY_REPEATS * logger->merged_words ? move_to_profile(unnamed)
                                                                        : NULL;
}
