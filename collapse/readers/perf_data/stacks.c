#include "collapse/readers/perf_data/stacks.h"

#include <stdlib.h>

enum { WORD = sizeof(uint64_t), BRANCH_SIZE = 3 * WORD };

/* A hypervisor's and a guest's addresses mean nothing in the host's maps. */
static const struct address_space ELSEWHERE = {.version = UINT32_MAX,
                                               .stable_since = UINT32_MAX - 1};

void stack_builder_init(struct stack_builder *builder, struct unwind_rules *rules,
                        bool keeps_stack_pointers) {
    *builder = (struct stack_builder){
        .unwinder = {.rules = rules,
                     .cache = &builder->cache,
                     .keeps_stack_pointers = keeps_stack_pointers},
    };
    address_cache_init(&builder->cache, rules->shared);
}

void stack_builder_deinit(struct stack_builder *builder) {
    address_cache_deinit(&builder->cache);
    unwinder_deinit(&builder->unwinder);
}

void stack_builder_start_batch(struct stack_builder *builder, const char *architecture) {
    builder->unwinder.architecture = architecture_named(architecture);
    builder->unwinder.stack_pointers.count = 0;
    memset(builder->recent, 0, sizeof builder->recent);
}

static bool swaps(const struct stack_builder *builder) {
    return builder->unwinder.rules->swap;
}

static bool is_marker(uint64_t address) {
    return address >= (uint64_t)PERF_CONTEXT_MAX;
}

/* Queues the WORDS before the first marker, for the positions from FIRST on. Returns how many. */
static size_t queue_callers(struct queued_address *restrict queue,
                            const struct address_space *process, struct span words, bool swap,
                            size_t first) {
    size_t count = 0;
    for (; count < words.size / WORD; count++) {
        uint64_t address = load_u64(words.data + count * WORD, swap);
        if (is_marker(address))
            break;
        queue[count] = queued_address_of(process, address, ADDRESS_RETURNS, first + count);
    }
    return count;
}

/*
 * Takes the user callers at the start of *CHAIN. Those near the root are mostly the ones of the
 * thread's sample before, and comparing with that is several times as quick as looking them up.
 */
static void add_user_callers(struct stack_builder *builder, const struct address_space *process,
                             struct span *chain, id_list *frames, struct shared_root *root) {
    struct recent_callers *recent = &builder->recent[builder->lane];
    size_t shared = chain->size && process->version == recent->version
                        ? span_shared_end(span_skip(*chain, WORD), recent->words) / WORD
                        : 0;
    struct span own = span_head(*chain, chain->size - shared * WORD);
    size_t taken = queue_callers(builder->cache.queue.items + builder->cache.queue.count, process,
                                 own, swaps(builder), frames->count);
    builder->cache.queue.count += taken;
    frames->count += taken;
    if (taken < own.size / WORD) {
        *chain = span_skip(*chain, taken * WORD);
        return;
    }
    *root = (struct shared_root){.depth = (uint32_t)shared, .lane = builder->lane};
    *recent = (struct recent_callers){.words = *chain, .version = process->version};
    *chain = SPAN("");
}

uint64_t stacks_add_chain(struct stack_builder *builder, struct sample_spaces spaces,
                          struct span chain, id_list *frames, struct shared_root *root) {
    const struct address_space *space = spaces.process;
    bool swap = swaps(builder);
    VECTOR_RESERVE(*frames, frames->count + chain.size / WORD);
    VECTOR_RESERVE(builder->cache.queue, builder->cache.queue.count + chain.size / WORD);
    builder->user_leaf_at = SIZE_MAX;
    for (unsigned flags = 0; chain.size;) {
        uint64_t address = load_u64(chain.data, swap);
        chain = span_skip(chain, WORD);
        if (!is_marker(address)) {
            *VECTOR_PUSH(builder->cache.queue) =
                queued_address_of(space, address, flags, frames->count++);
            flags = ADDRESS_RETURNS;
            if (space != spaces.process)
                continue;
            if (builder->user_leaf_at == SIZE_MAX) {
                builder->user_leaf_at = frames->count - 1;
                builder->after_user_leaf = chain.size ? load_u64(chain.data, swap) : 0;
            }
            if (root)
                add_user_callers(builder, space, &chain, frames, root);
        } else if (address == CONTEXT_USER_DEFERRED && chain.size) {
            return load_u64(chain.data, swap);
        } else if (address % 32 == 0) {
            space = address == (uint64_t)PERF_CONTEXT_KERNEL ? spaces.kernel
                    : address == (uint64_t)PERF_CONTEXT_USER ? spaces.process
                                                             : &ELSEWHERE;
            flags = 0;
        }
    }
    return 0;
}

/* The part of a chain before its user frames. */
static struct span kernel_part(struct span chain, bool swap) {
    size_t at = 0;
    while (at < chain.size && load_u64(chain.data + at, swap) != (uint64_t)PERF_CONTEXT_USER)
        at += WORD;
    return span_head(chain, at);
}

static unsigned mode_of(const struct raw_sample *sample) {
    return sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/*
 * In call-stack mode the branch records are the calls that have not returned, the newest first.
 * USER_CHAIN is the rest of the sample's own chain: a marker, and then where the thread really was.
 */
static void add_branches(struct stack_builder *builder, const struct raw_sample *sample,
                         const struct address_space *process, struct span user_chain,
                         id_list *frames) {
    bool swap = swaps(builder);
    uint64_t leaf = user_chain.size >= 2 * WORD ? load_u64(user_chain.data + WORD, swap)
                    : mode_of(sample) == PERF_RECORD_MISC_USER ? sample->ip
                                                               : 0;
    /* The newest call's target tells the function, but not the line or the inlined calls. */
    *VECTOR_PUSH(*frames) = leaf
                                ? address_cache_locate(&builder->cache, process, leaf, 0)
                                : address_cache_locate(&builder->cache, process,
                                                       load_u64(sample->branches.data + WORD, swap),
                                                       ADDRESS_FUNCTION_ONLY);
    for (size_t at = 0; at < sample->branches.size; at += BRANCH_SIZE)
        *VECTOR_PUSH(*frames) = address_cache_locate(&builder->cache, process,
                                                     load_u64(sample->branches.data + at, swap), 0);
}

static void add_own_address(struct stack_builder *builder, const struct raw_sample *sample,
                            struct sample_spaces spaces, id_list *frames) {
    struct shared_locations *shared = builder->cache.shared;
    const struct address_space *space = mode_of(sample) == PERF_RECORD_MISC_KERNEL ? spaces.kernel
                                        : mode_of(sample) == PERF_RECORD_MISC_USER ? spaces.process
                                                                                   : &ELSEWHERE;
    address_cache_look_up_queue(&builder->cache, frames->items);
    uint32_t location = address_cache_locate(&builder->cache, space, sample->ip, 0);
    /* perf shows such an address as it was in memory, and those of a chain as offsets. */
    if (shared->locations->frames.detail.addresses) {
        struct address address = shared_locations_get(shared, location);
        address.shown = sample->ip;
        location = shared_locations_add(shared, address);
    }
    *VECTOR_PUSH(*frames) = location;
}

/* A function that has no frame record is missing its caller. On arm64 a register still holds it. */
static void complete_leaf(struct stack_builder *builder, const struct raw_sample *sample,
                          const struct address_space *process, id_list *frames,
                          struct stack_facts *facts) {
    size_t at = builder->user_leaf_at;
    uint64_t caller;
    if (!sample->registers.size ||
        !unwinder_read_link_register(&builder->unwinder, sample, frames->items[at], &caller)) {
        facts->unchecked_leaf = (uint32_t)at;
    } else if (caller && caller != builder->after_user_leaf) {
        uint32_t *list = VECTOR_RESERVE(*frames, frames->count + 1);
        memmove(list + at + 2, list + at + 1, (frames->count++ - at - 1) * sizeof *list);
        list[at + 1] = address_cache_locate(&builder->cache, process, caller, ADDRESS_RETURNS);
    }
}

static void add_unwound(struct stack_builder *builder, const struct raw_sample *sample,
                        struct sample_spaces spaces, struct span user_chain, id_list *frames,
                        struct stack_facts *facts) {
    size_t start = frames->count;
    facts->first_pointer = (uint32_t)builder->unwinder.stack_pointers.count;
    enum unwind_end end = unwinder_walk(&builder->unwinder, spaces.process, sample, frames);
    facts->user_depth = (uint32_t)(frames->count - start);
    facts->copy_size = (uint32_t)sample->stack.size;
    facts->source = end == UNWIND_CUT       ? STACK_CUT
                    : end == UNWIND_LOST    ? STACK_LOST
                    : end == UNWIND_REFUSED ? STACK_NOT_UNWOUND
                                            : STACK_UNWOUND;
    if (end == UNWIND_REFUSED)
        stacks_add_chain(builder, spaces, user_chain, frames, &facts->root);
}

void stacks_add_sample(struct stack_builder *builder, const struct raw_sample *sample,
                       struct sample_spaces spaces, id_list *frames, struct stack_facts *facts) {
    const struct attr *attr = sample->stamp.attr;
    size_t start = frames->count;
    bool has_chain = sample->chain.size || (attr->sample_type & PERF_SAMPLE_CALLCHAIN);
    bool has_branches =
        sample->branches.size && (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
    bool has_copy = sample->registers.size && sample->stack.size;
    struct span chain =
        has_branches || has_copy ? kernel_part(sample->chain, swaps(builder)) : sample->chain;
    struct span user_chain = span_skip(sample->chain, chain.size);
    *facts = (struct stack_facts){.source = has_chain ? STACK_FRAME_POINTERS : STACK_NONE,
                                  .unchecked_leaf = NO_ID};
    facts->cookie = stacks_add_chain(builder, spaces, chain, frames,
                                     has_branches || has_copy ? NULL : &facts->root);
    facts->chain_depth = (uint16_t)(frames->count - start + facts->root.depth);
    /* What follows looks addresses up at once, and so must come after those that are queued. */
    if (has_branches || sample->registers.size)
        address_cache_look_up_queue(&builder->cache, frames->items);
    if (has_branches) {
        facts->source = STACK_BRANCHES;
        add_branches(builder, sample, spaces.process, user_chain, frames);
    } else if (has_copy) {
        add_unwound(builder, sample, spaces, user_chain, frames, facts);
    } else if (builder->user_leaf_at != SIZE_MAX) {
        complete_leaf(builder, sample, spaces.process, frames, facts);
    }
    /* perf prints no frame for a tracepoint without a chain, as they would all be the same. */
    bool own_address =
        attr->sample_type & PERF_SAMPLE_CALLCHAIN ? has_copy : attr->type != PERF_TYPE_TRACEPOINT;
    if (frames->count == start && own_address && (attr->sample_type & PERF_SAMPLE_IP))
        add_own_address(builder, sample, spaces, frames);
}
