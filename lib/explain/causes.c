#include "lib/explain/causes.h"

#include <stdlib.h>

#include "lib/base/id_map.h"
#include "lib/profile/functions.h"

enum { MANY_REPEATS = 5, STACKS_A_BATCH = 64 };

/* What a stack's frames say, up to one of them. Positions may be NO_ID. */
struct level {
    uint32_t own_at;
    uint32_t holder_at;
    uint32_t caller_at;
    uint32_t entry_at;
    uint32_t detail_at;
    uint32_t leaf_at;
    uint32_t named_at;    /* The program's last frame with a name. */
    uint32_t user_frames; /* Not counting the root and those that are inlined. */
    enum cause_kind kind;
    bool is_closed; /* Further frames are part of the cause, whatever their names. */
    bool has_topic; /* The entry is library code whose job is known. */
    bool is_in_kernel;
    bool is_ended;
    bool has_start;
    bool has_unknown;
};

/* The stacks of one root, which tell whether a stack with no start has lost it. */
struct root_sums {
    weight_t started;
    weight_t unstarted;
    weight_t suspect; /* The part of that with an unknown caller, or with none. */
};

struct walk {
    struct causes *causes;
    struct stack path;           /* The current stack. */
    VECTOR(struct level) levels; /* What it says before each of its frames, and after the last. */
    uint32_t *repeats;           /* By function: how often it is on the stack now. */
    VECTOR(struct root_sums) roots;
    struct id_map root_frames;
    struct index keys;  /* Of the causes. */
    weight_t own_whole; /* Of the stacks that end in the program's own code. */
    weight_t own_broken;
};

static const struct frame_role *role_at(const struct walk *walk, uint32_t at) {
    return causes_role(walk->causes, walk->path.frames[at]);
}

static inline void begin(struct level *level, enum cause_kind kind, uint32_t at) {
    level->kind = kind;
    level->entry_at = at;
    level->detail_at = NO_ID;
    level->has_topic = false;
}

static void step_in_kernel(struct level *level, enum role role, uint32_t at) {
    enum cause_kind kind = level->kind;
    bool is_call = kind == CAUSE_SYSTEM_CALL || kind == CAUSE_CONTENTION;
    bool is_open = !level->is_in_kernel || kind == CAUSE_KERNEL;
    if (role == ROLE_IDLE) {
        begin(level, CAUSE_IDLE, at);
    } else if (role == ROLE_KERNEL_CONTENTION) {
        level->entry_at = level->entry_at == NO_ID ? at : level->entry_at;
        level->detail_at =
            kind == CAUSE_CONTENTION && level->detail_at != NO_ID ? level->detail_at : at;
        level->kind = CAUSE_CONTENTION;
    } else if (role == ROLE_ENTRY || role == ROLE_CALL) {
        if (is_open && !is_call)
            begin(level, CAUSE_SYSTEM_CALL, level->entry_at == NO_ID ? at : level->entry_at);
        if (role == ROLE_CALL && level->kind == CAUSE_SYSTEM_CALL && level->detail_at == NO_ID)
            level->detail_at = at;
    } else if (is_open && (role == ROLE_FAULT || role == ROLE_INTERRUPT)) {
        uint32_t interrupted = level->is_in_kernel ? NO_ID : level->entry_at;
        begin(level, role == ROLE_FAULT ? CAUSE_FAULT : CAUSE_INTERRUPT, at);
        level->detail_at = interrupted;
    } else if (is_open && !is_call && kind != CAUSE_KERNEL) {
        begin(level, CAUSE_KERNEL, at);
    }
    level->is_in_kernel = true;
}

static void step_in_program(struct level *level, const struct frame_role *frame, uint32_t at) {
    begin(level, CAUSE_OWN, NO_ID);
    level->caller_at = level->own_at;
    level->own_at = at;
    level->named_at = frame->has_no_name ? level->named_at : at;
    if (!frame->is_inlined || level->holder_at == NO_ID)
        level->holder_at = at;
}

static void step_in_user_space(struct level *level, const struct frame_role *frame, uint32_t at) {
    enum role role = frame->role;
    /* What stands before the start of a thread is its name. */
    if (role == ROLE_START && level->own_at == 0)
        level->own_at = level->holder_at = level->named_at = NO_ID;
    if (role == ROLE_CONTENTION && level->kind != CAUSE_CONTENTION) {
        begin(level, CAUSE_CONTENTION, level->is_closed ? level->entry_at : at);
        level->detail_at = at;
        level->is_closed = true;
    } else if (role == ROLE_WRAPPER && level->kind != CAUSE_CONTENTION &&
               level->kind != CAUSE_SYSTEM_CALL) {
        begin(level, CAUSE_SYSTEM_CALL, at);
    } else if (level->is_closed) {
        return;
    } else if (role == ROLE_SERVICE || role == ROLE_LOCKING) {
        begin(level, role == ROLE_SERVICE ? CAUSE_LIBRARY : CAUSE_LOCKING, at);
        level->is_closed = true;
    } else if (role == ROLE_OWN || role >= ROLE_ENTRY) {
        step_in_program(level, frame, at);
    } else if (frame->has_topic && level->kind != CAUSE_SYSTEM_CALL && !level->has_topic) {
        begin(level, CAUSE_LIBRARY, at);
        level->has_topic = true;
    } else if (!frame->is_inlined && level->kind != CAUSE_SYSTEM_CALL && !level->has_topic) {
        /* With no function of the program to blame, the innermost frame says the most. */
        if (level->kind == CAUSE_OWN || level->own_at == NO_ID)
            begin(level, CAUSE_LIBRARY, at);
    }
}

/* Without libc's symbols, or after that of std::thread, the code that starts a thread has no name.
 */
static bool follows_start(const struct walk *walk, const struct level *before,
                          const struct frame_role *frame, uint32_t at) {
    if (frame->role != ROLE_OWN || frame->has_no_name || at == 0 ||
        !walk->causes->traits.is_from_perf)
        return false;
    const struct frame_role *caller = role_at(walk, at - 1);
    return frame->is_main ||
           (before->own_at == NO_ID && caller->role == ROLE_LIBRARY && caller->has_no_name);
}

/* Folded text does not mark the command that perf puts first. */
static bool starts_with_command(const struct walk *walk) {
    const struct frame *frame = profile_frame(walk->causes->profile, walk->path.frames[0]);
    return walk->causes->traits.is_from_perf && frame->kind == FRAME_CODE && !frame->library.size &&
           !frame_is_tagged(frame) && role_at(walk, 0)->role == ROLE_OWN &&
           !span_equal(frame->bare, SPAN("main"));
}

static void step(const struct walk *walk, struct level *level, uint32_t at) {
    const struct frame_role *frame = role_at(walk, at);
    /* Unwinding stops soon after it goes wrong, so the wrong frames are next to the root. */
    level->has_unknown |= at && at <= 3 && role_at(walk, at - 1)->is_unknown;
    level->is_ended |= frame->ends_thread;
    if (level->is_ended || (at == 0 && starts_with_command(walk)))
        return;
    bool is_in_kernel = level->is_in_kernel || frame->enters_kernel;
    level->leaf_at = frame->is_inlined ? level->leaf_at : at;
    level->user_frames += at && !is_in_kernel && !frame->is_inlined;
    level->has_start =
        level->has_start || frame->role == ROLE_START || follows_start(walk, level, frame, at);
    if (level->kind == CAUSE_RUNTIME || level->kind == CAUSE_IDLE)
        return;
    if (is_in_kernel)
        step_in_kernel(level, frame->role, at);
    else if (frame->role == ROLE_IDLE)
        begin(level, CAUSE_IDLE, at);
    else if (frame->role == ROLE_RUNTIME)
        begin(level, CAUSE_RUNTIME, at);
    else
        step_in_user_space(level, frame, at);
}

/* No further frame changes what a stack says, so most of a runtime's own work is never looked at.
 */
static bool is_settled(const struct level *level) {
    return level->kind == CAUSE_RUNTIME && level->has_start;
}

/* Makes STACK the current one, as far as it matters, and returns what its frames say. */
static struct level move_to(struct walk *walk, const struct stack_delta *stack) {
    uint32_t *path = walk->path.frames, at = walk->path.depth;
    while (at > stack->shared)
        walk->repeats[role_at(walk, --at)->function]--;
    struct level *levels = VECTOR_RESERVE(walk->levels, (size_t)stack->depth + 1),
                 level = levels[at];
    for (; at < stack->depth && !is_settled(&level); at++) {
        path[at] = stack->own[at - stack->shared];
        walk->repeats[role_at(walk, at)->function]++;
        step(walk, &level, at);
        levels[at + 1] = level;
    }
    walk->path.depth = at;
    return level;
}

static uint32_t frame_of(const struct walk *walk, uint32_t at) {
    return at == NO_ID ? NO_ID : walk->path.frames[at];
}

static bool lacks_name(const struct walk *walk, uint32_t at) {
    return at != NO_ID && role_at(walk, at)->has_no_name;
}

static bool is_unknown(const struct walk *walk, uint32_t at) {
    return at != NO_ID && role_at(walk, at)->is_unknown;
}

/* Settles what only the whole stack shows. */
static void finish(const struct walk *walk, struct level *level, bool is_wait) {
    if (level->kind == CAUSE_RUNTIME || level->kind == CAUSE_IDLE) {
        /* A collector that waits has nothing to do. */
        level->kind = is_wait ? CAUSE_IDLE : level->kind;
        level->holder_at = is_unknown(walk, level->holder_at) ? NO_ID : level->holder_at;
        level->own_at = level->holder_at == NO_ID ? NO_ID : level->own_at;
        return;
    }
    const struct profile_traits *traits = &walk->causes->traits;
    if (traits->is_memory) {
        level->kind = CAUSE_ALLOCATION;
    } else if (traits->is_contention && level->kind != CAUSE_CONTENTION) {
        level->kind = CAUSE_CONTENTION;
        level->detail_at = level->has_topic ? level->entry_at : NO_ID;
    } else if (level->kind == CAUSE_KERNEL && !is_wait) {
        level->entry_at = level->leaf_at;
    } else if (traits->has_idle_threads && level->kind == CAUSE_CONTENTION &&
               level->own_at == NO_ID) {
        level->kind = CAUSE_IDLE;
    }
    bool has_only_entry = level->kind == CAUSE_LIBRARY || level->kind == CAUSE_KERNEL;
    if (has_only_entry && lacks_name(walk, level->entry_at)) {
        begin(level, CAUSE_NO_NAME, level->entry_at);
        level->caller_at = level->named_at;
    } else if (level->kind != CAUSE_OWN && is_unknown(walk, level->own_at)) {
        level->own_at = level->holder_at = NO_ID;
    } else if (lacks_name(walk, level->own_at)) {
        uint32_t called_at = level->entry_at;
        begin(level, CAUSE_NO_NAME, level->own_at);
        level->detail_at = called_at;
        level->caller_at = level->named_at;
    }
}

/* A stack's share of a cause, on the way to it. */
struct stack_share {
    struct cause_key key;
    uint32_t hash;
    uint32_t repeats;
};

static uint32_t hash_key(struct cause_key key) {
    uint64_t hash = ((uint64_t)key.own << 32 | key.entry) * HASH_MULTIPLIER;
    hash = (hash ^ hash >> 32 ^ ((uint64_t)key.holder << 32 | key.caller)) * HASH_MULTIPLIER;
    return (uint32_t)((hash ^ hash >> 32 ^ ((uint64_t)key.kind << 32 | key.detail)) *
                          HASH_MULTIPLIER >>
                      32);
}

static uint32_t intern_cause(struct walk *walk, const struct stack_share *share) {
    struct causes *causes = walk->causes;
    size_t step = 0;
    for (uint32_t id; (id = index_next(&walk->keys, share->hash, &step)) != NO_ID;)
        if (memcmp(&causes->list.items[id].key, &share->key, sizeof share->key) == 0)
            return id;
    index_add(&walk->keys, share->hash, (uint32_t)causes->list.count);
    *VECTOR_PUSH(causes->list) = (struct cause){.key = share->key};
    return (uint32_t)causes->list.count - 1;
}

static struct stack_share follow_stack(struct walk *walk, uint32_t stack, bool is_wait) {
    struct causes *causes = walk->causes;
    weight_t weight = profile_weight(causes->profile, MAIN_COLUMN, stack);
    struct level level = move_to(walk, &causes->profile->stacks.items[stack]);
    finish(walk, &level, is_wait);
    if (level.own_at != NO_ID &&
        (level.holder_at == NO_ID || role_at(walk, level.holder_at)->is_poor_holder))
        level.holder_at = level.own_at;
    uint32_t holder = frame_of(walk, level.holder_at);
    bool is_own = level.kind == CAUSE_OWN && holder != NO_ID;
    uint32_t repeats = is_own ? walk->repeats[causes_function(causes, holder)] : 0;
    struct cause_key key = {.kind = level.kind,
                            .own = frame_of(walk, level.own_at),
                            .holder = holder,
                            .caller = is_own || level.kind == CAUSE_ALLOCATION ||
                                              level.kind == CAUSE_NO_NAME
                                          ? frame_of(walk, level.caller_at)
                                          : NO_ID,
                            .entry = frame_of(walk, level.entry_at),
                            .detail = frame_of(walk, level.detail_at),
                            .is_wait = is_wait,
                            .is_recursive = repeats >= MANY_REPEATS};
    causes->by_stack[stack] =
        (struct stack_cause){NO_ID, level.own_at, level.holder_at, level.entry_at};

    struct root_sums *root = ID_MAP_ITEM(&walk->root_frames, walk->roots, walk->path.frames[0]);
    bool is_suspect = level.has_unknown || (level.user_frames == 1 && causes->traits.is_from_perf);
    root->started += level.has_start ? weight : 0;
    root->unstarted += !level.has_start && level.user_frames ? weight : 0;
    root->suspect += !level.has_start && is_suspect ? weight : 0;
    *(level.has_start ? &walk->own_whole : &walk->own_broken) += is_own ? weight : 0;
    return (struct stack_share){key, hash_key(key), weight ? repeats : 0};
}

/* Causes lie all over memory, so those of a batch are fetched before any is needed. */
static void add_stacks(struct walk *walk, uint32_t first, uint32_t count, const bool *waits) {
    struct causes *causes = walk->causes;
    struct stack_share shares[STACKS_A_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        shares[i] = follow_stack(walk, first + i,
                                 causes->traits.is_all_waits || (waits && waits[first + i]));
        index_prefetch(&walk->keys, shares[i].hash);
    }
    for (uint32_t i = 0; i < count && first; i++)
        prefetch(&causes->list.items[index_guess(&walk->keys, shares[i].hash)]);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = causes->by_stack[first + i].cause = intern_cause(walk, &shares[i]);
        struct cause *cause = &causes->list.items[id];
        cause->weight += profile_weight(causes->profile, MAIN_COLUMN, first + i);
        cause->most_repeats = MAX(cause->most_repeats, shares[i].repeats);
    }
}

void causes_init(struct causes *causes, const struct profile *profile) {
    *causes = (struct causes){.profile = profile};
    roles_init(&causes->roles, profile);
    causes->traits = traits_find(profile, &causes->roles);
    causes->by_stack = xcalloc(profile->stacks.count, sizeof *causes->by_stack);
    struct walk walk = {.causes = causes,
                        .path = stack_create(),
                        .repeats = xcalloc(causes->roles.frames.count, sizeof *walk.repeats)};
    bool *waits = profile_find_waits(profile);
    *VECTOR_PUSH(walk.levels) = (struct level){.own_at = NO_ID,
                                               .holder_at = NO_ID,
                                               .caller_at = NO_ID,
                                               .entry_at = NO_ID,
                                               .named_at = NO_ID,
                                               .detail_at = NO_ID};
    for (uint32_t id = 0, count = (uint32_t)profile->stacks.count; id < count; id += STACKS_A_BATCH)
        add_stacks(&walk, id, MIN(count - id, STACKS_A_BATCH), waits);
    for (size_t i = 0; i < walk.roots.count; i++) {
        const struct root_sums *root = &walk.roots.items[i];
        causes->broken += root->started ? root->unstarted : root->suspect;
    }
    causes->has_whole_own_stacks = walk.own_whole > 2 * walk.own_broken;
    free(waits);
    free(walk.levels.items);
    free(walk.repeats);
    free(walk.roots.items);
    id_map_deinit(&walk.root_frames);
    index_deinit(&walk.keys);
    stack_destroy(&walk.path);
}

void causes_deinit(struct causes *causes) {
    roles_deinit(&causes->roles);
    free(causes->list.items);
    free(causes->by_stack);
}

weight_t *causes_sum_totals(const struct causes *causes) {
    uint32_t count = frame_count(&causes->profile->frames), *keys = xcalloc(count, sizeof *keys);
    for (uint32_t id = 0; id < count; id++)
        keys[id] = causes_function(causes, id);
    weight_t *totals = totals_by_key(causes->profile, keys, (uint32_t)causes->roles.frames.count);
    free(keys);
    return totals;
}
