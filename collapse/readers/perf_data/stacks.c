#include "collapse/readers/perf_data/stacks.h"

#include <stdlib.h>

enum { WORD = sizeof(uint64_t), BRANCH_SIZE = 3 * WORD };

/* How many addresses of the next sample are looked up ahead; see the node.data row of `make bench`.
 */
enum { ADDRESSES_AHEAD = 16 };

/* A hypervisor's and a guest's addresses mean nothing in the host's maps. */
static const struct address_space ELSEWHERE = {.version = UINT32_MAX, .stable_since = UINT32_MAX};

void stack_builder_deinit(struct stack_builder *builder) {
    unwinder_deinit(&builder->unwinder);
    buffer_deinit(&builder->last_callers);
    free(builder->last_locations.items);
}

static bool is_marker(uint64_t address) {
    return address >= (uint64_t)PERF_CONTEXT_MAX;
}

/*
 * Takes the user callers at the start of *CHAIN. Those near the root are mostly the ones of the
 * sample before, and comparing with that is several times as quick as looking them up.
 */
static uint32_t *add_user_callers(struct stack_builder *builder,
                                  const struct address_space *process, struct span *chain,
                                  uint32_t *next) {
    bool swap = builder->recording->swap;
    struct span last = buffer_span(&builder->last_callers);
    size_t count = chain->size / WORD, shared = 0;
    size_t most = process->version == builder->last_version ? MIN(count, last.size / WORD) : 0;
    while (shared + 4 <= most && memcmp(span_end(*chain) - (shared + 4) * WORD,
                                        span_end(last) - (shared + 4) * WORD, 4 * WORD) == 0)
        shared += 4;
    while (shared < most && memcmp(span_end(*chain) - (shared + 1) * WORD,
                                   span_end(last) - (shared + 1) * WORD, WORD) == 0)
        shared++;
    uint32_t key = machine_key(process->stable_since, ADDRESS_RETURNS);
    for (size_t i = ADDRESSES_AHEAD - 2; i < count - shared; i++)
        __builtin_prefetch(
            &builder->machine->cache[machine_slot(load_u64(chain->data + i * WORD, swap), key)]);
    for (size_t i = 0; i < count - shared; i++) {
        uint64_t address = load_u64(chain->data + i * WORD, swap);
        if (is_marker(address)) {
            *chain = span_skip(*chain, i * WORD);
            return next + i;
        }
        next[i] = machine_locate(builder->machine, process, address, ADDRESS_RETURNS);
    }
    uint32_t *known = VECTOR_RESERVE(builder->last_locations, count);
    memcpy(next + count - shared, known + last.size / WORD - shared, shared * sizeof *next);
    memcpy(known, next, count * sizeof *next);
    builder->last_callers.size = 0;
    buffer_add(&builder->last_callers, *chain);
    builder->last_version = process->version;
    *chain = SPAN("");
    return next + count;
}

uint64_t stacks_add_chain(struct stack_builder *builder, int32_t pid, struct span chain,
                          id_list *frames) {
    struct machine *machine = builder->machine;
    const struct address_space *process = machine_process(machine, pid), *space = process;
    uint32_t *next = VECTOR_RESERVE(*frames, frames->count + chain.size / WORD) + frames->count;
    bool swap = builder->recording->swap;
    uint64_t cookie = 0;
    for (unsigned flags = 0; chain.size;) {
        uint64_t address = load_u64(chain.data, swap);
        chain = span_skip(chain, WORD);
        if (!is_marker(address)) {
            *next++ = machine_locate(machine, space, address, flags);
            flags = ADDRESS_RETURNS;
            if (space == process)
                next = add_user_callers(builder, process, &chain, next);
        } else if (address == CONTEXT_USER_DEFERRED && chain.size) {
            cookie = load_u64(chain.data, swap);
            break;
        } else if (address % 32 == 0) {
            space = address == (uint64_t)PERF_CONTEXT_KERNEL ? &machine->kernel
                    : address == (uint64_t)PERF_CONTEXT_USER ? process
                                                             : &ELSEWHERE;
            flags = 0;
        }
    }
    frames->count = (size_t)(next - frames->items);
    return cookie;
}

void stacks_prefetch(struct stack_builder *builder, int32_t pid, struct span chain) {
    uint32_t since = machine_process(builder->machine, pid)->stable_since;
    /* The usual chain is a marker, the leaf, and then callers. */
    for (size_t i = 1; i < MIN(chain.size / WORD, ADDRESSES_AHEAD); i++)
        __builtin_prefetch(
            &builder->machine
                 ->cache[machine_slot(load_u64(chain.data + i * WORD, false),
                                      machine_key(since, i > 1 ? ADDRESS_RETURNS : 0))]);
}

/* The part of a chain before its user frames. */
static struct span kernel_part(struct span chain, bool swap) {
    size_t at = 0;
    while (at < chain.size && load_u64(chain.data + at, swap) != (uint64_t)PERF_CONTEXT_USER)
        at += WORD;
    return span_head(chain, at);
}

/* In call-stack mode the branch records are the calls that have not returned, the newest first. */
static void add_branches(struct stack_builder *builder, const struct raw_sample *sample,
                         id_list *frames) {
    const struct address_space *space = machine_process(builder->machine, sample->stamp.pid);
    bool swap = builder->recording->swap;
    *VECTOR_PUSH(*frames) =
        machine_locate(builder->machine, space, load_u64(sample->branches.data + WORD, swap), 0);
    for (size_t at = 0; at < sample->branches.size; at += BRANCH_SIZE)
        *VECTOR_PUSH(*frames) =
            machine_locate(builder->machine, space, load_u64(sample->branches.data + at, swap), 0);
}

static void add_own_address(struct stack_builder *builder, const struct raw_sample *sample,
                            id_list *frames) {
    struct machine *machine = builder->machine;
    unsigned mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    const struct address_space *space = mode == PERF_RECORD_MISC_KERNEL ? &machine->kernel
                                        : mode == PERF_RECORD_MISC_USER
                                            ? machine_process(machine, sample->stamp.pid)
                                            : &ELSEWHERE;
    uint32_t id = machine_locate(machine, space, sample->ip, 0);
    /* perf shows such an address as it was in memory, and those of a chain as offsets. */
    if (machine->locations->frames.detail.addresses) {
        struct address location = machine->locations->addresses.items[id];
        location.shown = sample->ip;
        id = locations_add_address(machine->locations, location);
    }
    *VECTOR_PUSH(*frames) = id;
}

uint64_t stacks_add_sample(struct stack_builder *builder, const struct raw_sample *sample,
                           id_list *frames) {
    const struct attr *attr = sample->stamp.attr;
    size_t start = frames->count;
    bool has_branches =
        sample->branches.size && (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
    bool has_copy = sample->registers.size && sample->stack.size;
    struct span chain = has_branches || has_copy
                            ? kernel_part(sample->chain, builder->recording->swap)
                            : sample->chain;
    uint64_t cookie = stacks_add_chain(builder, sample->stamp.pid, chain, frames);
    if (has_branches) {
        add_branches(builder, sample, frames);
    } else if (has_copy && !unwinder_walk(&builder->unwinder, builder->machine, builder->recording,
                                          sample, frames)) {
        builder->not_unwound++;
        stacks_add_chain(builder, sample->stamp.pid, span_skip(sample->chain, chain.size), frames);
    }
    /* perf prints no frame for a tracepoint without a chain, as they would all be the same. */
    bool own_address =
        attr->sample_type & PERF_SAMPLE_CALLCHAIN ? has_copy : attr->type != PERF_TYPE_TRACEPOINT;
    if (frames->count == start && own_address && (attr->sample_type & PERF_SAMPLE_IP))
        add_own_address(builder, sample, frames);
    return cookie;
}
