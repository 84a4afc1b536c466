#include "collapse/readers/perf_data/unwind/unwind.h"

#include <stdlib.h>

enum { MOST_STEPS = 8192 };

/* An address further than this above the copy is a stray value, and not a frame that was cut off.
 */
enum { LARGEST_FRAME = 8 << 20 };

void unwinder_deinit(struct unwinder *unwinder) {
    free(unwinder->stack_pointers.items);
    free(unwinder->known_rules.items);
}

static inline const struct unwind_rule *rule_at(struct unwinder *unwinder, uint32_t location) {
    while (unwinder->known_rules.count <= location)
        *VECTOR_PUSH(unwinder->known_rules) = NULL;
    const struct unwind_rule **rule = &unwinder->known_rules.items[location];
    if (!*rule)
        *rule = unwind_rules_get(unwinder->rules, unwinder->architecture, location);
    return *rule;
}

static bool find_cfa(const struct unwind_rule *rule, const struct cpu_state *state, uint64_t *cfa) {
    if (rule->cfa_register == NO_REGISTER)
        return expression_evaluate(rule->cfa.ops, rule->cfa.count, state, 0, cfa, &(bool){false});
    *cfa = state->registers[rule->cfa_register] + rule->cfa.offset;
    return true;
}

static bool recover(const struct recovery *recovery, const struct cpu_state *state, uint64_t cfa,
                    uint64_t *value) {
    bool is_value;
    if (!recovery->count)
        return cpu_state_read(state, cfa + recovery->offset, value);
    return expression_evaluate(recovery->ops, recovery->count, state, cfa, value, &is_value) &&
           (is_value || cpu_state_read(state, *value, value));
}

/* These two move the state to the caller. *CFA is set as soon as it is known, even on failure. */
static bool step_by_rule(const struct architecture *architecture, const struct unwind_rule *rule,
                         struct cpu_state *state, uint64_t *cfa) {
    uint64_t values[MOST_REGISTERS];
    if (!find_cfa(rule, state, cfa))
        return false;
    for (size_t i = 0; i < rule->count; i++) {
        const struct recovery *recovery = &rule->recoveries[i];
        if (recover(recovery, state, *cfa, &values[i]))
            continue;
        if (recovery->number == architecture->return_address)
            return false;
        /* In an epilogue the register is restored already, and its slot is below the copy. */
        values[i] = state->registers[recovery->number];
    }
    state->registers[architecture->sp] = *cfa;
    bool has_pc = false;
    for (size_t i = 0; i < rule->count; i++) {
        state->registers[rule->recoveries[i].number] = values[i];
        has_pc |= rule->recoveries[i].number == architecture->pc;
    }
    if (!has_pc)
        state->registers[architecture->pc] = state->registers[architecture->return_address];
    return true;
}

/* On both architectures the frame pointer points to the caller's, with the return address above. */
static bool step_by_frame_pointer(const struct architecture *architecture, struct cpu_state *state,
                                  uint64_t *cfa) {
    uint64_t *registers = state->registers, record = registers[architecture->fp];
    if (record < registers[architecture->sp])
        return false;
    registers[architecture->sp] = *cfa = record + 16;
    return cpu_state_read(state, record, &registers[architecture->fp]) &&
           cpu_state_read(state, record + 8, &registers[architecture->pc]);
}

static void load_state(struct cpu_state *state, const struct unwinder *unwinder,
                       const struct raw_sample *sample) {
    const struct architecture *architecture = unwinder->architecture;
    struct cursor values = {.rest = sample->registers, .swap = unwinder->rules->swap};
    *state = (struct cpu_state){.stack = sample->stack, .swap = values.swap};
    for (int bit = 0; bit < architecture->perf_registers; bit++) {
        uint64_t value = sample->stamp.attr->user_registers >> bit & 1 ? cursor_u64(&values) : 0;
        if (architecture->from_perf[bit] != NO_REGISTER)
            state->registers[architecture->from_perf[bit]] = value;
    }
    state->stack_address = state->registers[architecture->sp];
}

static bool can_unwind(const struct unwinder *unwinder, const struct raw_sample *sample) {
    return unwinder->architecture && sample->register_abi == PERF_SAMPLE_REGS_ABI_64;
}

/* A copy that is not full ends where the stack does, so nothing can be missing beyond it. */
static bool is_beyond_copy(const struct cpu_state *state, const struct raw_sample *sample,
                           uint64_t cfa) {
    uint64_t end = state->stack_address + state->stack.size;
    return sample->stack_is_full && cfa > end && cfa - end < LARGEST_FRAME;
}

/* An entry point that is written in assembly may have no rule, but clears the frame pointer. */
static bool is_root(const struct architecture *architecture, const struct unwind_rule *rule,
                    const struct cpu_state *state) {
    return rule->is_known ? rule->is_outermost
                          : rule->is_in_file && !state->registers[architecture->fp];
}

/* Each step would wait for memory in turn, but a thread's frames mostly stay where they were. */
static void fetch_frames(const struct cpu_state *state, const uint64_t *ends) {
    for (size_t i = 0; i < REMEMBERED_FRAMES; i++)
        prefetch(state->stack.data +
                 MIN(ends[i] - state->stack_address - sizeof(uint64_t), state->stack.size));
}

enum unwind_end unwinder_walk(struct unwinder *unwinder, const struct address_space *space,
                              const struct raw_sample *sample, id_list *frames) {
    const struct architecture *architecture = unwinder->architecture;
    if (!can_unwind(unwinder, sample))
        return UNWIND_REFUSED;
    struct cpu_state state;
    load_state(&state, unwinder, sample);
    uint64_t *frame_ends = unwinder->frame_ends[(uint32_t)sample->stamp.tid % REMEMBERED_THREADS];
    fetch_frames(&state, frame_ends);
    /* A return address is past its call, but a signal resumes at the very instruction. */
    bool exact = true, last_had_rule = true;
    for (int steps = 0; steps < MOST_STEPS; steps++) {
        uint64_t pc = state.registers[architecture->pc] & architecture->code_mask;
        uint64_t sp = state.registers[architecture->sp], cfa = 0;
        if (!pc)
            return last_had_rule ? UNWIND_DONE : UNWIND_LOST;
        uint32_t location = address_cache_locate(unwinder->cache, space, pc - !exact, 0);
        const struct unwind_rule *rule = rule_at(unwinder, location);
        *VECTOR_PUSH(*frames) =
            rule->is_signal_frame ? address_cache_locate(unwinder->cache, space, pc, 0) : location;
        if (unwinder->keeps_stack_pointers)
            *VECTOR_PUSH(unwinder->stack_pointers) = sp;
        if (is_root(architecture, rule, &state))
            return UNWIND_DONE;
        if (!(rule->is_known ? step_by_rule(architecture, rule, &state, &cfa)
                             : step_by_frame_pointer(architecture, &state, &cfa)))
            return is_beyond_copy(&state, sample, cfa) ? UNWIND_CUT : UNWIND_LOST;
        /* Only a leaf may have no frame. Anything else that stays in place would loop. */
        if (state.registers[architecture->sp] <= sp && !exact && !rule->is_signal_frame)
            break;
        frame_ends[steps % REMEMBERED_FRAMES] = cfa;
        exact = rule->is_signal_frame;
        last_had_rule = rule->is_known;
    }
    return UNWIND_LOST;
}

bool unwinder_read_link_register(struct unwinder *unwinder, const struct raw_sample *sample,
                                 uint32_t leaf, uint64_t *caller) {
    const struct architecture *architecture = unwinder->architecture;
    /* Where there is a link register, perf and DWARF give it the same number. */
    if (!can_unwind(unwinder, sample) || architecture->return_address == architecture->pc ||
        !(sample->stamp.attr->user_registers >> architecture->return_address & 1))
        return false;
    struct cpu_state state;
    load_state(&state, unwinder, sample);
    *caller = unwind_rule_lacks_frame(rule_at(unwinder, leaf), architecture)
                  ? state.registers[architecture->return_address] & architecture->code_mask
                  : 0;
    return true;
}
